//! A drawing, as inline SVG that is 720 units wide.

use std::io::{self, Write};

/// A section with a drawing in it. `caption` and all else that is given to it is markup.
pub struct Picture {
    title: &'static str,
    caption: String,
    height: f64,
    shapes: String,
    /// The class of each kind of shape, and what it means.
    pub legend: Vec<(&'static str, String)>,
}

impl Picture {
    pub fn new(title: &'static str, caption: String, height: f64) -> Self {
        Self { title, caption, height, shapes: String::new(), legend: Vec::new() }
    }

    /// Each is `[x, y, width, height]`.
    pub fn boxes(&mut self, class: &str, boxes: impl IntoIterator<Item = [f64; 4]>) {
        let outline = |[x, y, width, height]: [f64; 4]| {
            format!("M{x:.1} {y:.1}h{width:.1}v{height:.1}h-{width:.1}z")
        };
        let path: String = boxes.into_iter().map(outline).collect();
        self.shapes += &format!("<path class='{class}' d='{path}'/>\n");
    }

    pub fn text(&mut self, class: &str, [x, y]: [f64; 2], text: &str) {
        self.shapes += &format!("<text class='{class}' x='{x:.1}' y='{y:.1}'>{text}</text>\n");
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { title, caption, height, shapes, legend } = self;
        writeln!(out, "<section>\n<h2>{title} <small>{caption}</small></h2>")?;
        if !shapes.is_empty() {
            let svg = format!("<svg viewBox='0 0 720 {height}' role='img' aria-label=\"{title}\">");
            writeln!(out, "{svg}\n{shapes}</svg>")?;
        }
        for (class, meaning) in legend {
            let key = format!("<rect class='{class}' x='1' y='1' width='12' height='12'/>");
            writeln!(
                out,
                "<span class='key'><svg viewBox='0 0 14 14'>{key}</svg>{meaning}</span>"
            )?;
        }
        writeln!(out, "</section>")
    }
}
