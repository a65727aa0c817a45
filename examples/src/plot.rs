//! Plots, as SVG text.

const COLOURS: [&str; 6] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#555555"];
const SIZE: (f64, f64) = (720.0, 440.0);
const LEFT: f64 = 75.0;
const RIGHT: f64 = SIZE.0 - 25.0;
const TOP: f64 = 70.0;
const BOTTOM: f64 = SIZE.1 - 55.0;

/// Lines and dots over two axes.
#[derive(Default)]
pub struct Plot {
    title: String,
    labels: [String; 2],
    is_log: bool,
    series: Vec<Series>,
    next_colour: usize,
}

struct Series {
    name: String,
    points: Vec<(f64, f64)>,
    is_line: bool,
    colour: &'static str,
}

impl Plot {
    /// An empty plot, with the labels of its axes.
    pub fn new(title: &str, x: &str, y: &str) -> Plot {
        Plot { title: title.to_owned(), labels: [x, y].map(String::from), ..Plot::default() }
    }

    /// Makes the y axis logarithmic.
    pub fn log_y(self) -> Plot {
        Plot { is_log: true, ..self }
    }

    /// Adds a line. An empty name keeps it out of the legend.
    pub fn line(self, name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Plot {
        self.with(name, points.into_iter().collect(), true)
    }

    /// Adds dots.
    pub fn dots(self, name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Plot {
        self.with(name, points.into_iter().collect(), false)
    }

    /// Gives the next series the colour of the last one.
    pub fn same_colour(self) -> Plot {
        Plot { next_colour: self.next_colour.saturating_sub(1), ..self }
    }

    fn with(mut self, name: &str, points: Vec<(f64, f64)>, is_line: bool) -> Plot {
        let colour = COLOURS[self.next_colour % COLOURS.len()];
        self.series.push(Series { name: name.to_owned(), points, is_line, colour });
        Plot { next_colour: self.next_colour + 1, ..self }
    }

    /// A series on the scale of the axes, without the points that have no place there.
    fn scaled(&self, series: &Series) -> Vec<(f64, f64)> {
        let points = series.points.iter().map(|&(x, y)| (x, if self.is_log { y.log10() } else { y }));
        points.filter(|(x, y)| x.is_finite() && y.is_finite()).collect()
    }

    /// The picture.
    pub fn svg(&self) -> String {
        let all: Vec<_> = self.series.iter().flat_map(|series| self.scaled(series)).collect();
        let across = Scale::fitting(all.iter().map(|point| point.0), false, (LEFT, RIGHT));
        let up = Scale::fitting(all.iter().map(|point| point.1), self.is_log, (BOTTOM, TOP));
        let mut body = text((SIZE.0 / 2.0, 28.0), "middle", r#"font-size="17""#, &self.title);
        for (x, label) in across.ticks() {
            body +=
                &(stroke(&[(x, TOP), (x, BOTTOM)], "#e4e4e4", 1.0) + &text((x, BOTTOM + 18.0), "middle", "", &label));
        }
        for (y, label) in up.ticks() {
            body +=
                &(stroke(&[(LEFT, y), (RIGHT, y)], "#e4e4e4", 1.0) + &text((LEFT - 8.0, y + 4.0), "end", "", &label));
        }
        body += &stroke(&[(LEFT, TOP), (LEFT, BOTTOM), (RIGHT, BOTTOM)], "#333333", 1.0);
        body += &text(((LEFT + RIGHT) / 2.0, SIZE.1 - 14.0), "middle", "", &self.labels[0]);
        body += &upright((20.0, (TOP + BOTTOM) / 2.0), &self.labels[1]);
        let mut legend = LEFT;
        for series @ Series { colour, .. } in &self.series {
            let draw = |points: &[(f64, f64)]| match series.is_line {
                true => stroke(points, colour, 1.8),
                false => points
                    .iter()
                    .map(|(x, y)| format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="2.5" fill="{colour}"/>"#))
                    .collect(),
            };
            body +=
                &draw(&self.scaled(series).iter().map(|&(x, y)| (across.place(x), up.place(y))).collect::<Vec<_>>());
            if !series.name.is_empty() {
                body += &draw(&[(legend, TOP - 18.0), (legend + 16.0, TOP - 18.0)]);
                body += &text((legend + 24.0, TOP - 14.0), "start", "", &series.name);
                legend += 48.0 + 7.0 * series.name.chars().count() as f64;
            }
        }
        document(SIZE, &body)
    }
}

/// An axis that starts and ends on round numbers.
struct Scale {
    step: f64,
    /// The ends, in steps.
    ends: (i64, i64),
    is_log: bool,
    pixels: (f64, f64),
}

impl Scale {
    fn fitting(values: impl Iterator<Item = f64>, is_log: bool, pixels: (f64, f64)) -> Scale {
        let (low, high) =
            values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0));
        let rough = if high > low { (high - low).max(high.abs() * 1e-12) } else { low.abs().max(1.0) } / 8.0;
        let unit = 10f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().find(|digit| digit * unit >= rough).unwrap_or(10.0) * unit;
        let step = if is_log { step.ceil() } else { step };
        let first = (low / step + 1e-9).floor() as i64;
        Scale { step, ends: (first, ((high / step - 1e-9).ceil() as i64).max(first + 1)), is_log, pixels }
    }

    fn place(&self, value: f64) -> f64 {
        let share = (value / self.step - self.ends.0 as f64) / (self.ends.1 - self.ends.0) as f64;
        self.pixels.0 + share * (self.pixels.1 - self.pixels.0)
    }

    fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        (self.ends.0..=self.ends.1).map(|tick| tick as f64 * self.step).map(|value| {
            let decimals = |exponent: f64| (-exponent).ceil().max(0.0) as usize;
            let label = match self.is_log {
                true if value.abs() > 3.0 => format!("1e{value}"),
                true => format!("{:.*}", decimals(value), 10f64.powf(value)),
                false => format!("{value:.*}", decimals(self.step.log10() + 1e-9)),
            };
            (self.place(value), label)
        })
    }
}

/// How often each true class (a row) was taken for each class (a column).
pub fn confusion_matrix<const N: usize>(title: &str, counts: &[[usize; N]; N]) -> String {
    const CELL: f64 = 40.0;
    let (corner, side) = (80.0, CELL * N as f64);
    let mut body = text((corner + side / 2.0, 26.0), "middle", r#"font-size="17""#, title);
    body += &text((corner + side / 2.0, 52.0), "middle", "", "predicted");
    body += &upright((38.0, corner + side / 2.0), "true");
    let largest = counts.iter().flatten().fold(1, |largest, &count| count.max(largest));
    let middle = |class: usize| corner + CELL * (class as f64 + 0.5);
    for (class, row) in counts.iter().enumerate() {
        body += &text((middle(class), corner - 8.0), "middle", "", &class.to_string());
        body += &text((corner - 10.0, middle(class) + 4.0), "end", "", &class.to_string());
        for (guess, &count) in row.iter().enumerate() {
            let (x, y) = (middle(guess), middle(class));
            let depth = if count == 0 { 0.04 } else { 0.3 + 0.7 * count as f64 / largest as f64 };
            let colour = if count == 0 { COLOURS[5] } else { COLOURS[usize::from(guess != class)] };
            let place = format!(r#"x="{}" y="{}" width="{2}" height="{2}""#, x - 19.0, y - 19.0, CELL - 2.0);
            body += &format!(r#"<rect {place} fill="{colour}" fill-opacity="{depth:.2}"/>"#);
            if count > 0 {
                body +=
                    &text((x, y + 4.0), "middle", if depth > 0.6 { r#"fill="white""# } else { "" }, &count.to_string());
            }
        }
    }
    document((corner + side + 30.0, corner + side + 25.0), &body)
}

fn document((width, height): (f64, f64), body: &str) -> String {
    let size = format!(r#"width="{width}" height="{height}""#);
    let root = format!(r#"xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width} {height}""#);
    format!("<svg {root} font-family=\"sans-serif\" font-size=\"13\">\n<rect {size} fill=\"white\"/>\n{body}</svg>\n")
}

fn text((x, y): (f64, f64), anchor: &str, style: &str, words: &str) -> String {
    let words = words.replace('&', "&amp;").replace('<', "&lt;");
    format!("<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\" {style}>{words}</text>\n")
}

/// Text that reads from the bottom up.
fn upright((x, y): (f64, f64), words: &str) -> String {
    text((x, y), "middle", &format!(r#"transform="rotate(-90 {x:.1} {y:.1})""#), words)
}

fn stroke(points: &[(f64, f64)], colour: &str, width: f64) -> String {
    let points: Vec<_> = points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
    format!("<polyline points=\"{}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"{width}\"/>\n", points.join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(values: &[f64], is_log: bool) -> String {
        let scale = Scale::fitting(values.iter().copied(), is_log, (0.0, 1.0));
        scale.ticks().map(|(_, label)| label).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn ticks_are_round_and_cover_the_values() {
        assert_eq!(labels(&[1.0, 60.0], false), "0 10 20 30 40 50 60");
        assert_eq!(labels(&[-0.12, 0.31], false), "-0.2 -0.1 0.0 0.1 0.2 0.3 0.4");
        assert_eq!(labels(&[-4.5, 0.3], true), "1e-5 1e-4 0.001 0.01 0.1 1 10");
        assert_eq!(labels(&[3.0], false), "3.0 3.5");
    }

    #[test]
    fn points_with_no_place_are_left_out() {
        let svg = Plot::new("a < b", "x", "y").log_y().line("", [(0.0, 0.0), (1.0, f64::NAN), (2.0, 1.0)]).svg();
        assert!(!svg.contains("NaN") && !svg.contains("inf") && svg.contains("a &lt; b"));
    }
}
