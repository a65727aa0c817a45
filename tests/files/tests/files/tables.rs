use shapegrad::io::Csv;
use shapegrad::prelude::*;
use shapegrad::{Element, Result};
use shapegrad_files::assert_refused;

fn table(text: &str) -> Csv {
    Csv::from_bytes(text.as_bytes()).unwrap()
}

fn column<E: Element>(table: &Csv) -> Result<Vec<E>> {
    Ok(table.column::<shape![Dyn], E>("a")?.to_vec())
}

#[test]
fn a_table_is_the_same_however_it_was_saved() {
    for text in [
        "kind,mass,size\nx,1234.5,-0.25\ny,2,3\n",
        "kind,mass,size\r\nx,1234.5,-0.25\r\ny,2,3",
        "kind,mass,size\rx,1234.5,-0.25\ry,2,3\r",
        "\u{feff}mass,size\n1234.5,-0.25\n2,3\n",
        "kind;mass;size\nx;1234,5;-0,25\ny;2;3\n",
        "sep=;\nkind;mass;size\nx;1.234,50;\u{2212}0,25\ny;2,00;3\n",
        "kind\tmass\tsize\nx, y\t1\u{202f}234,5\t-2,5E-1\ny\t+2\t3\n",
        "kind|mass|size\nx|1'234.5|-.25\ny|2.|3\n",
        "\"kind\",\"mass\",\"size\"\n\"x,\n\"\"z\"\"\",\"1,234.5\",\"-0.25\"\n5\" nail,2,3\n",
        "Masses, by size,,\nMeasured,2024,\n,,\n\nkind,mass,size,\n,,,\nx,1234.5,-0.25,\n\ny,2,3,\n,,,\n",
        ",size , mass\n0, -0.25, 1234.5\n1, 3, 2\n",
        "# mass,size\n1.2345e+03,-2.5e-01\n2.0e+00,3.0e+00\n",
    ] {
        let found = table(text).columns(["mass", "size"]).map_err(|error| error.to_string());
        assert_eq!(found, Ok(Tensor::new([[1234.5_f32, -0.25], [2.0, 3.0]])), "{text:?}");
        let mut names = table(text).numeric_names().unwrap();
        names.sort();
        assert_eq!(names, ["mass", "size"], "{text:?}");
    }
}

#[test]
fn the_other_columns_can_be_chosen() {
    let found = table(",b,label,a\n0,1,7,2\n1,3,8,4\n").columns_except(["label"]);
    assert_eq!(found.ok(), Some(Tensor::new([[1_u8, 2], [3, 4]])));
    assert_eq!(column::<f32>(&table("a,b\n")).ok(), Some(vec![]));
    assert_refused(table("a,b\n1,2\n").columns::<shape![Dyn, 3], f32>(["a", "b"]), &["[1, 2]"]);
}

#[test]
fn a_mark_that_may_group_thousands_is_never_guessed() {
    for text in ["a;b\n1.234;5\n", "a;b\n1,234;5\n", "a,b\n\"1,234\",5\n", "a,b\n1.234,5\n\"0,5\",6\n"] {
        assert_refused(column::<f64>(&table(text)), &["row 2, column \"a\"", "234\" may be a fraction or thousands"]);
    }
    for (table, expected) in [
        (table("a,b\n1.234,5\n"), 1.234),
        (table("a;b\n1.234;0,5\n"), 1234.0),
        (table("a;b\n1.234;0,5\n0.5;1\n"), 1.234),
        (table("a,b\n\"1,234\",0.5\n"), 1234.0),
        (table("a;b\n1.234;5\n").decimal_point(), 1.234),
        (table("a;b\n1.234;5\n").decimal_comma(), 1234.0),
        (table("a\n1,234\n").decimal_comma(), 1.234),
    ] {
        assert_eq!(column::<f64>(&table).unwrap()[0], expected);
    }
}

#[test]
fn each_fault_has_its_row_its_column_and_its_cause() {
    for (text, cause) in [
        ("Title\r\n\r\nb,a\r\n1,2\r\n\r\n3,n/a\r\n", r#"row 6, column "a": "n/a" is not a number"#),
        ("a,b\n,2\n", r#"row 2, column "a": "" is empty"#),
        ("a,b\n12%,2\n", "is not a number"),
        ("a;b\n1 2;2\n", "is not a number"),
        ("a;b\n01.02.2024;2\n", "is not a number"),
        ("a,b\n1e39,2\n", "does not fit in f32"),
        ("a,b\n1,5,2\n", "row 2: it has 3 cells, but the header has 2"),
        ("a,b\n1,2\n3", r#"row 3: it ends before column "b""#),
        ("a,b\n1,\"x\n2,y\n", "row 2: a quote is opened and not closed"),
        ("b,a\nx,1\nTotal,1\n", "row 3: this is a row of totals"),
        ("a,b,a\n1,2,3\n", r#"row 1: 2 columns are named "a""#),
        ("Title\nA;B\n1;2\n", r#"there is no column "a"; row 2 has "A", "B""#),
        ("\n", "empty"),
    ] {
        assert_refused(column::<f32>(&table(text)), &[cause]);
    }
    assert_refused(Csv::from_bytes(b"a,caf\xe9\n1,2\n"), &["not UTF-8"]);
    let with_units = table("kind,a,b\n-,cm,-\nx,1,2\n");
    assert_eq!(with_units.names().unwrap(), ["kind", "a", "b"]);
    assert_refused(column::<f32>(&with_units), &[r#"row 2, column "a": "cm" is not a number"#]);
    assert_refused(table("1,2\n3,4\n").numeric_names(), &["no row of names"]);
}

#[test]
fn integers_are_exact_and_blanks_are_opt_in() {
    assert_eq!(column(&table("a\n9007199254740993\n3.0\n1e3\nTRUE\n")).ok(), Some(vec![(1_i64 << 53) + 1, 3, 1000, 1]));
    for cell in ["256", "-1", "2.5", "nan"] {
        assert_refused(column::<u8>(&table(&format!("a\n{cell}\n"))), &[cell, "does not fit in u8"]);
    }
    assert_refused(column::<i64>(&table("a\n9223372036854775808\n")), &["does not fit in i64"]);
    assert_eq!(column(&table("a,b\n,1\n2,3\n").blanks_as(-1.0)).ok(), Some(vec![-1, 2]));
}
