//! Turns a page of the manual into HTML.

use std::collections::HashMap;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd, html};

struct Heading {
    level: HeadingLevel,
    text: String,
    anchor: String,
}

/// `depth` is the number of folders between `docs/` and the page.
pub fn page(markdown: &str, depth: usize) -> String {
    let mut events = without_outside_links(Parser::new_ext(markdown, Options::ENABLE_TABLES), depth);
    let headings = anchor_headings(&mut events);
    let mut body = String::new();
    html::push_html(&mut body, events.into_iter());
    let title = escape(headings.first().map_or("simulate", |heading| &heading.text));
    let contents: String = headings.iter().filter_map(contents_entry).collect();
    format!(include_str!("manual.html"), title = title, contents = contents, body = body)
}

/// Links to the rest of the repository, which is not served, keep only their text.
fn without_outside_links(parser: Parser, depth: usize) -> Vec<Event> {
    let outside = "../".repeat(depth + 1);
    let mut dropping = false;
    let keep = |event: &Event| match event {
        Event::Start(Tag::Link { dest_url, .. }) => {
            dropping = dest_url.starts_with(&outside);
            !dropping
        }
        Event::End(TagEnd::Link) => !dropping,
        _ => true,
    };
    parser.filter(keep).collect()
}

/// Gives each heading the anchor that GitHub would, so that the same links work in both places.
fn anchor_headings(events: &mut [Event]) -> Vec<Heading> {
    let mut headings = Vec::new();
    let mut uses = HashMap::<String, usize>::new();
    for section in events.split_inclusive_mut(|event| matches!(event, Event::End(TagEnd::Heading(_)))) {
        let start = section.iter().position(|event| matches!(event, Event::Start(Tag::Heading { .. })));
        let Some([Event::Start(Tag::Heading { level, id, .. }), words @ .., end]) =
            start.map(|start| &mut section[start..])
        else {
            continue;
        };
        let text = plain_text(words);
        let slug = slug(&text);
        let repeats = *uses.entry(slug.clone()).and_modify(|count| *count += 1).or_default();
        let anchor = if repeats == 0 { slug } else { format!("{slug}-{repeats}") };
        *id = Some(anchor.clone().into());
        let link = format!(r##"<a class="anchor" href="#{anchor}" aria-label="Link to this section"></a>"##);
        *end = Event::Html(format!("{link}</{level}>\n").into());
        headings.push(Heading { level: *level, text, anchor });
    }
    headings
}

fn plain_text(events: &[Event]) -> String {
    let words = events.iter().filter_map(|event| match event {
        Event::Text(text) | Event::Code(text) => Some(&**text),
        _ => None,
    });
    words.collect()
}

fn slug(text: &str) -> String {
    let kept = |letter: char| letter.is_alphanumeric() || matches!(letter, ' ' | '-' | '_');
    text.to_lowercase().replace(|letter| !kept(letter), "").replace(' ', "-")
}

fn contents_entry(Heading { level, text, anchor }: &Heading) -> Option<String> {
    matches!(level, HeadingLevel::H2 | HeadingLevel::H3)
        .then(|| format!(r##"<a class="{level}" href="#{anchor}">{}</a>"##, escape(text)))
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    html::push_html(&mut escaped, std::iter::once(Event::Text(text.into())));
    escaped
}

#[cfg(test)]
mod tests {
    use super::page;

    #[test]
    fn headings_get_the_anchors_that_github_gives() {
        let html = page("# A <b\n\n## Retries, and `Idempotency-Key`\n\n## Limits\n\n### Limits\n", 0);
        assert!(html.contains("<title>A &lt;b</title>"));
        assert!(html.contains(r#"<h2 id="retries-and-idempotency-key">"#));
        assert!(html.contains(r#"<h2 id="limits">"#));
        assert!(html.contains(r#"<h3 id="limits-1">"#));
    }

    #[test]
    fn links_that_leave_the_manual_become_text() {
        let html = page("[guide](../guide.md) and [source](../../games/src/lib.rs)", 1);
        assert!(html.contains(r#"<p><a href="../guide.md">guide</a> and source</p>"#));
    }
}
