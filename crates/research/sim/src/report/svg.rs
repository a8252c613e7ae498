//! Draws a plot as inline SVG. Colours and type come from the page's style sheet.

use super::page::escaped;

const WIDTH: f64 = 760.0;
const MARGIN: f64 = 14.0;
/// Room for the ticks' labels and the axis's title.
const BELOW: f64 = 50.0;

pub(super) struct Plot {
    pub title: &'static str,
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
}

pub(super) struct Axis {
    title: &'static str,
    is_log: bool,
    has_names: bool,
    range: (f64, f64),
    ticks: Vec<(f64, String)>,
}

pub(super) struct Series {
    pub name: String,
    pub colour: usize,
    pub is_dashed: bool,
    pub line: Vec<(f64, f64)>,
    pub dots: Vec<Dot>,
}

/// With the two ends of its interval.
pub(super) struct Dot {
    pub at: (f64, f64),
    pub ends: [(f64, f64); 2],
}

impl Axis {
    pub fn linear(title: &'static str, low: f64, high: f64, step: f64) -> Self {
        let steps = (low / step).ceil() as i32..=(high / step).floor() as i32;
        let ticks = steps.map(|nth| (f64::from(nth) * step * 1e6).round() / 1e6);
        let ticks = ticks.map(|tick| (tick, tick.to_string())).collect();
        Self { title, is_log: false, has_names: false, range: (low, high), ticks }
    }

    /// Between two powers of ten.
    pub fn log(title: &'static str, low: i32, high: i32) -> Self {
        let label = |power: i32| match power {
            ..0 => format!("1e{power}"),
            0..3 => 10_u32.pow(power as u32).to_string(),
            _ => format!("{},000", 10_u32.pow(power as u32 - 3)),
        };
        let powers = (low..=high).rev().step_by((high - low) as usize / 10 + 1);
        let ticks = powers.map(|power| (10_f64.powi(power), label(power))).collect();
        let range = (10_f64.powi(low), 10_f64.powi(high));
        Self { title, is_log: true, has_names: false, range, ticks }
    }

    /// The nth name is at n, counted from the top.
    pub fn names(names: &[&str]) -> Self {
        let ticks = (0..).map(f64::from).zip(names.iter().map(|name| name.to_string())).collect();
        Self {
            title: "",
            is_log: false,
            has_names: true,
            range: (names.len() as f64 - 0.5, -0.5),
            ticks,
        }
    }

    /// From 0 to 1 inside the range, and never far outside it.
    fn share(&self, value: f64) -> f64 {
        let scaled = |value: f64| if self.is_log { value.ln() } else { value };
        let low = scaled(self.range.0);
        let high = scaled(self.range.1);
        ((scaled(value) - low) / (high - low)).clamp(-10.0, 10.0)
    }
}

/// The edges of the area inside the axes.
struct Frame<'a> {
    plot: &'a Plot,
    left: f64,
    right: f64,
    top: f64,
    bottom: f64,
}

impl Plot {
    /// A figure, with its title and legend. `id` must be unique in the page.
    pub fn html(&self, id: &str) -> String {
        let (left, height) = if self.y.has_names { (130.0, 470.0) } else { (72.0, 360.0) };
        let frame = Frame {
            plot: self,
            left,
            right: WIDTH - 2.5 * MARGIN,
            top: MARGIN,
            bottom: height - BELOW,
        };
        let Frame { right, top, bottom, .. } = frame;
        let series = String::from_iter(self.series.iter().map(|series| frame.series(series, id)));
        let legend = String::from_iter(self.series.iter().map(Series::key));
        let title = escaped(self.title);
        format!(
            "<figure><figcaption>{title}</figcaption><ul class=\"legend\">{legend}</ul><div class=\"wide\" tabindex=\"0\">\
             <svg class=\"plot\" viewBox=\"0 0 {WIDTH} {height}\" role=\"img\" aria-label=\"{title}\">\
             <clipPath id=\"{id}\"><rect x=\"{left}\" y=\"{}\" width=\"{}\" height=\"{}\"/></clipPath>\
             {}{series}</svg></div></figure>\n",
            top - 2.0,
            right - left,
            bottom - top + 4.0,
            frame.axes()
        )
    }
}

impl Frame<'_> {
    fn x(&self, value: f64) -> f64 {
        self.left + self.plot.x.share(value) * (self.right - self.left)
    }

    fn y(&self, value: f64) -> f64 {
        self.bottom - self.plot.y.share(value) * (self.bottom - self.top)
    }

    fn axes(&self) -> String {
        let Self { plot, left, right, top, bottom } = self;
        let across = plot.x.ticks.iter().map(|(tick, label)| {
            let x = self.x(*tick);
            let y = bottom + 19.0;
            format!(
                "<path class=\"grid\" d=\"M{x:.1} {top}V{bottom}\"/><text x=\"{x:.1}\" y=\"{y}\">{}</text>",
                escaped(label)
            )
        });
        let up = plot.y.ticks.iter().map(|(tick, label)| {
            let x = left - 8.0;
            let y = self.y(*tick);
            format!(
                "<path class=\"grid\" d=\"M{left} {y:.1}H{right}\"/>\
                 <text class=\"end\" x=\"{x}\" y=\"{y:.1}\" dy=\"4\">{}</text>",
                escaped(label)
            )
        });
        format!(
            "{}<path class=\"axis\" d=\"M{left} {top}V{bottom}H{right}\"/><text x=\"{}\" y=\"{}\">{}</text>\
             <text transform=\"translate(14 {}) rotate(-90)\">{}</text>",
            String::from_iter(across.chain(up)),
            left.midpoint(*right),
            bottom + 42.0,
            escaped(plot.x.title),
            top.midpoint(*bottom),
            escaped(plot.y.title)
        )
    }

    /// A logarithmic axis has no place for zero, so such a point is left out.
    fn series(&self, series: &Series, clip: &str) -> String {
        let Plot { x: across, y: up, .. } = self.plot;
        let place = |&(x, y): &(f64, f64)| format!("{:.1} {:.1}", self.x(x), self.y(y));
        let line = series.line.iter().filter(|(_, y)| !up.is_log || *y > 0.0).map(place);
        let line = Vec::from_iter(line).join("L");
        let is_inside = |share: f64| (-0.001..=1.001).contains(&share);
        let dots = series
            .dots
            .iter()
            .filter(|dot| is_inside(across.share(dot.at.0)) && is_inside(up.share(dot.at.1)));
        let dots = dots.map(|Dot { at: (x, y), ends: [low, high] }| {
            format!(
                "<path class=\"interval\" d=\"M{}L{}\"/><circle cx=\"{:.1}\" cy=\"{:.1}\" r=\"3\"/>",
                place(low),
                place(high),
                self.x(*x),
                self.y(*y)
            )
        });
        let line = match line.is_empty() {
            true => line,
            false => format!("<path clip-path=\"url(#{clip})\" d=\"M{line}\"/>"),
        };
        format!("<g class=\"{}\">{line}{}</g>", series.classes(), String::from_iter(dots))
    }
}

impl Series {
    fn classes(&self) -> String {
        format!("series c{}{}", self.colour, if self.is_dashed { " dashed" } else { "" })
    }

    fn key(&self) -> String {
        let line = if self.line.is_empty() { "" } else { "<path d=\"M0 6H28\"/>" };
        let dot = if self.dots.is_empty() { "" } else { "<circle cx=\"14\" cy=\"6\" r=\"3\"/>" };
        format!(
            "<li><svg width=\"28\" height=\"12\" aria-hidden=\"true\"><g class=\"{}\">{line}{dot}</g></svg>{}</li>",
            self.classes(),
            escaped(&self.name)
        )
    }
}
