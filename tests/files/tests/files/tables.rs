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
        (table("a\n1.234\n"), 1.234),
        (table("a;b\n1.234;1\n0,5;1\n"), 1234.0),
        (table("a;b\n1.234;0,5\n0.5;1\n"), 1.234),
        (table("a,b\n\"1,234\",1\n0.5,1\n"), 1234.0),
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

/// The values of every column of numbers, row by row, as they are read with no name to go by.
fn numbers(table: &Csv) -> Result<Vec<f64>> {
    Ok(table.columns::<shape![Dyn, Dyn], f64>(table.numeric_names()?)?.to_vec())
}

#[test]
fn a_row_of_missing_values_does_not_vanish() {
    for text in ["a\n1.0\n\"\"\n3.0\n", "a,b\n1,2\n\"\",\n3,4\n", "a,b\r\n1,2\r\n\r\n\"\",\"\"\r\n3,4\r\n,\r\n"] {
        assert_eq!(column(&table(text).blanks_as(-1.0)).ok(), Some(vec![1, -1, 3]), "{text:?}");
        assert_refused(column::<i32>(&table(text)), &[r#"column "a": "" is empty"#]);
    }
    assert_eq!(column(&table("a\r\n1\r\n\"\"\r\n\r\n").blanks_as(-1.0)).ok(), Some(vec![1, -1]));
    for (text, row) in [
        ("a,b\n1.0,2.0\n,\n3.0,4.0\n", "row 3:"),
        ("a;b\r\n;\r\n1;2\r\n3;4\r\n", "row 2:"),
        ("a\n1\n\n3\n", "row 3:"),
        ("a\r\n1\r\n\r\n3\r\n", "row 3:"),
    ] {
        assert_eq!(column(&table(text)).ok(), Some(vec![1, 3]), "{text:?}");
        assert_refused(column::<i32>(&table(text).blanks_as(-1.0)), &[row, "a gap or an example"]);
    }
}

#[test]
fn a_stray_quote_does_not_swallow_rows() {
    for (text, row, name) in [
        ("a,desc\n1,\"Hello there\n2,foo\n3,said \"hi\n4,z\n", "row 2:", "column \"desc\""),
        ("desc,a\n\"5 inch,1\nb,2\n\"7 inch,3\nc,4\n", "row 2:", "column \"desc\""),
        ("a,b\n1,2\n3,\"4", "row 3:", "column \"b\""),
        ("a,b\n1,2\n3,\"4\"\"\n", "row 3:", "column \"b\""),
        ("a,b\n\"1\"2,3\n", "row 2:", "column \"a\""),
        ("a,\"b\n1,2\n3,\"4\n5,6\n", "row 1:", "column \"b"),
    ] {
        for footer in [0, 1] {
            assert_refused(column::<f32>(&table(text).skip_footer(footer)), &[row, "a quote is opened", name]);
        }
    }
    assert_eq!(column(&table("b,a\n\"\"\"x\"\"\n\" ,1\n5\" by 7\",\"2\"")).ok(), Some(vec![1, 2]));
}

#[test]
fn an_unrelated_column_does_not_decide_the_decimal_mark() {
    for [first, second] in [["01.02", "02.02"], ["13.02", "14.02"], ["1.2", "1.10"]] {
        let sales = table(&format!("Tag;Umsatz\n{first};1.234\n{second};2.500\n"));
        let cause = [r#"row 2, column "Umsatz": "1.234" may be a fraction or thousands"#];
        assert_refused(sales.column::<shape![Dyn], f64>("Umsatz"), &cause);
        assert_refused(numbers(&sales), &cause);
        assert_eq!(sales.decimal_comma().column("Umsatz").ok(), Some(Tensor::new([1234, 2500])));
    }
    assert_refused(column::<f64>(&table("a;b\n1.234;0,5\n")), &["a fraction or thousands"]);
    assert_eq!(numbers(&table("a;b\n1.234;0,5\n")).ok(), Some(vec![1234.0, 0.5]));
    assert_eq!(numbers(&table("a;b\n1.234;0.125\n")).ok(), Some(vec![1.234, 0.125]));
}

#[test]
fn the_header_is_found_with_no_name_to_go_by() {
    for (text, names, values) in [
        ("true,pred\n1,2\n3,4", "true pred", &[1.0, 2.0, 3.0, 4.0][..]),
        ("id,2019\n1,5\n2,6", "id 2019", &[1.0, 5.0, 2.0, 6.0]),
        ("Title,,\ncountry,2019,2020\nPeru,1,2\n", "country 2019 2020", &[1.0, 2.0]),
        (",0,1,2\n0,5,6,7\n1,0,1,2\n", "0 1 2", &[5.0, 6.0, 7.0, 0.0, 1.0, 2.0]),
        ("Sales, net\nin EUR, rounded\na;b\n1,5;2\n2,5;3\n", "a b", &[1.5, 2.0, 2.5, 3.0]),
        ("a,kg;b,m\n1,5;2,5\n", "a,kg b,m", &[1.5, 2.5]),
        ("Report, final\na,b,note\n1,2,x\n", "a b note", &[1.0, 2.0]),
        ("Title,\na,kind\n1,x\n", "a kind", &[1.0]),
        ("a\n1\n2\n", "a", &[1.0, 2.0]),
    ] {
        assert_eq!(table(text).names().unwrap().join(" "), names, "{text:?}");
        assert_eq!(numbers(&table(text)).unwrap(), values, "{text:?}");
    }
    for text in ["x,1,2\ny,3,4\n", "NA,1\n2,3\n", "0,1,2\n3,4,5\n", "Ann,2019,2020\nBob,2015,2018\n", "a\n1,5\n2,5\n"] {
        assert_refused(table(text).names(), &["may be names or values"]);
    }
    assert_eq!(numbers(&table("a\n1,5\n2,5\n").decimal_comma()).ok(), Some(vec![1.5, 2.5]));
    for text in ["a,b,\nfoo,NA,note\nbar,2,", "a,b,\nfoo,NA,note\nbar,2,note"] {
        assert_eq!(table(text).names().unwrap(), ["a", "b"]);
        assert_refused(numbers(&table(text)), &["row 2: it has 3 cells, but the header has 2 in row 1"]);
    }
    let numbered = table("0,1\n7,8\n2,3\n");
    assert_eq!(numbered.column("1").ok(), Some(Tensor::new([8, 3])));
    assert_refused(numbered.column::<shape![Dyn], i32>("7"), &[r#"there is no column "7""#]);
}

#[test]
fn a_row_of_totals_is_told_by_its_numbers() {
    for (footer, row) in [
        ("Total:,3.5,30", "row 4"),
        ("Total Result,3.5,30", "row 4"),
        ("Summe,3.5,30", "row 4"),
        ("Gesamtergebnis,3.501,30", "row 4"),
        (",3.5,30", "row 4"),
        ("Total,3.5,30\nAverage,1.75,15", "row 4"),
        ("Average,1.75,15\nTotal,3.5,30", "row 5"),
    ] {
        let (firms, rows) = (table(&format!("firm,a,b\nx,1.5,10\ny,2,20\n{footer}\n,,\n")), footer.lines().count());
        assert_refused(numbers(&firms), &[row, "column \"a\"", "a row of totals", "skip_footer", "no_totals"]);
        assert_eq!(numbers(&firms.clone().skip_footer(rows)).ok(), Some(vec![1.5, 10.0, 2.0, 20.0]));
        assert_eq!(numbers(&firms.no_totals()).unwrap().len(), 4 + 2 * rows);
    }
    let with_average = format!("firm,a,b\n{}All,10,3\n", "x,2,3\n".repeat(5));
    assert_refused(numbers(&table(&with_average)), &["row 7", "a row of totals"]);
    assert_refused(numbers(&table("firm,a,b\nx,1,5\ny,2,\nAll,3,\n").blanks_as(9.0)), &["row 4", "a row of totals"]);
    for (text, values) in [
        ("firm,x\nShell,1\nTotal,2", &[1.0, 2.0][..]),
        ("a\n1\n2\n3\n", &[1.0, 2.0, 3.0]),
        ("kind,a\nw,0\nx,0\ny,1\nz,1\n", &[0.0, 0.0, 1.0, 1.0]),
        ("kind,a,b\nx,1,5\ny,2,7\nz,3,1\n", &[1.0, 5.0, 2.0, 7.0, 3.0, 1.0]),
    ] {
        assert_eq!(numbers(&table(text)).unwrap(), values, "{text:?}");
    }
    assert_eq!(column(&table("a,b\n1,2\nSource: a survey\n").skip_footer(1)).ok(), Some(vec![1]));
}
