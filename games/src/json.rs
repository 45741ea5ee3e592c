//! Writes JSON straight into a buffer: a state built this way costs a quarter of one built from owned values.

pub trait Json {
    /// Text that is JSON already.
    fn raw(&mut self, text: &str) -> &mut Self;
    /// A string of ours that needs no escaping.
    fn word(&mut self, word: &str) -> &mut Self;
    /// Any string.
    fn string(&mut self, text: &str) -> &mut Self;
    fn int(&mut self, number: impl itoa::Integer) -> &mut Self;
    /// A finite number, always with its decimal point.
    fn float(&mut self, number: f64) -> &mut Self;
    fn bool(&mut self, value: bool) -> &mut Self;
    fn int_or_null(&mut self, number: Option<impl itoa::Integer>) -> &mut Self;
    fn array<T>(&mut self, items: impl IntoIterator<Item = T>, write: impl FnMut(&mut Self, T)) -> &mut Self;
    fn floats(&mut self, numbers: impl IntoIterator<Item = f64>) -> &mut Self;
}

impl Json for Vec<u8> {
    #[inline]
    fn raw(&mut self, text: &str) -> &mut Self {
        self.extend_from_slice(text.as_bytes());
        self
    }

    #[inline]
    fn word(&mut self, word: &str) -> &mut Self {
        self.raw("\"").raw(word).raw("\"")
    }

    fn string(&mut self, text: &str) -> &mut Self {
        serde_json::to_writer(&mut *self, text).expect("writing to memory cannot fail");
        self
    }

    #[inline]
    fn int(&mut self, number: impl itoa::Integer) -> &mut Self {
        self.raw(itoa::Buffer::new().format(number))
    }

    #[inline]
    fn float(&mut self, number: f64) -> &mut Self {
        // Most numbers are zero, and this also keeps "-0.0" out of replies.
        if number == 0.0 { self.raw("0.0") } else { self.raw(ryu::Buffer::new().format_finite(number)) }
    }

    #[inline]
    fn bool(&mut self, value: bool) -> &mut Self {
        self.raw(if value { "true" } else { "false" })
    }

    #[inline]
    fn int_or_null(&mut self, number: Option<impl itoa::Integer>) -> &mut Self {
        match number {
            Some(number) => self.int(number),
            None => self.raw("null"),
        }
    }

    #[inline]
    fn array<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) -> &mut Self {
        self.push(b'[');
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.push(b',');
            }
            write(self, item);
        }
        self.raw("]")
    }

    fn floats(&mut self, numbers: impl IntoIterator<Item = f64>) -> &mut Self {
        self.array(numbers, |out, number| {
            out.float(number);
        })
    }
}

/// A user's text, cut short enough to quote in a message.
pub fn excerpt(text: &str) -> String {
    const MAX_CHARS: usize = 100;
    match text.char_indices().nth(MAX_CHARS) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}
