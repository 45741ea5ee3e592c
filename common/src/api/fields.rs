//! Reads a JSON object by the API's rules: `null` is absent, an empty body is `{}`, and errors name their field.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::value::MapDeserializer;
use serde::de::{Deserializer, Error as _, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use simulate_games::json::excerpt;

use super::ApiError;

/// No request has nearly this many, and the limit bounds the memory that a body can ask for.
const MAX_FIELDS: usize = 64;

/// An object whose values have not been read yet.
#[derive(Debug, Default)]
pub struct Fields<'a>(Vec<(Cow<'a, str>, &'a RawValue)>);

/// A string that is borrowed unless it has escapes.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Fields<'a> {
    pub fn from_body(body: &'a [u8]) -> Result<Self, ApiError> {
        // Windows tools save JSON with a byte order mark.
        let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
        if body.trim_ascii().is_empty() {
            return Ok(Self::default());
        }
        let text = std::str::from_utf8(body).ok().filter(|text| !text.starts_with("{\0"));
        let text = text.ok_or_else(|| ApiError::invalid("the body must be JSON encoded as UTF-8"))?;
        serde_json::from_str(text).map_err(|error| {
            ApiError::invalid(if error.is_data() {
                format!("the body: {}", describe(&error))
            } else {
                format!("the body is not valid JSON: {error}")
            })
        })
    }

    pub fn from_value(name: &str, value: &'a RawValue) -> Result<Self, ApiError> {
        Self::deserialize(value).map_err(|error| named(name, &error))
    }

    pub fn extend(&mut self, more: Self) {
        self.0.extend(more.0);
    }

    fn take_raw(&mut self, name: &str) -> Option<&'a RawValue> {
        let place = self.0.iter().position(|(key, _)| key == name)?;
        Some(self.0.remove(place).1)
    }

    /// Reads one field, and leaves it out of [`read`](Self::read).
    pub fn take<T: Deserialize<'a>>(&mut self, name: &str) -> Result<Option<T>, ApiError> {
        self.take_raw(name)
            .map(|value| T::deserialize(value).map_err(|error| named(name, &error)))
            .transpose()
    }

    pub fn take_text(&mut self, name: &str) -> Result<Option<Cow<'a, str>>, ApiError> {
        Ok(self.take::<Text>(name)?.map(|text| text.0))
    }

    /// The unread items of a list, and their number. Only the first `max` are kept.
    pub fn take_list(
        &mut self,
        name: &str,
        max: usize,
    ) -> Result<Option<(Vec<&'a RawValue>, usize)>, ApiError> {
        let list = self.take_raw(name).map(|value| value.deserialize_seq(ListVisitor { max }));
        list.transpose().map_err(|error| named(name, &error))
    }

    /// Reads all the fields that are left.
    pub fn read<T: Deserialize<'a>>(self) -> Result<T, ApiError> {
        let map = || MapDeserializer::new(self.0.iter().map(|(key, value)| (&**key, *value)));
        // Tracking the path costs time, so it is done only to explain a failure.
        T::deserialize(map()).or_else(|_: serde_json::Error| {
            serde_path_to_error::deserialize(map()).map_err(|error| {
                let (path, message) = (error.path().to_string(), describe(error.inner()));
                let names_itself = path == "." || message.starts_with(&format!("unknown field '{path}'"));
                ApiError::invalid(if names_itself {
                    message
                } else {
                    format!("{}: {message}", excerpt(&path))
                })
            })
        })
    }
}

fn named(name: &str, error: &serde_json::Error) -> ApiError {
    ApiError::invalid(format!("{name}: {}", describe(error)))
}

/// serde's message, without a position that counts from the value rather than the body, and of bounded length.
fn describe(error: &serde_json::Error) -> String {
    const MAX_BYTES: usize = 400;
    let text = error.to_string();
    let text =
        text.strip_suffix(&format!(" at line {} column {}", error.line(), error.column())).unwrap_or(&text);
    match text.rsplit_once(", expected ") {
        Some((got, expected)) if text.len() > MAX_BYTES => format!("{}, expected {expected}", excerpt(got)),
        None if text.len() > MAX_BYTES => excerpt(text),
        _ => text.to_owned(),
    }
    .replace('`', "'")
}

impl<'de> Deserialize<'de> for Fields<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(FieldsVisitor)
    }
}

struct FieldsVisitor;

impl<'de> Visitor<'de> for FieldsVisitor {
    type Value = Fields<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a JSON object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut fields: Vec<(Cow<str>, _)> = Vec::new();
        while let Some((Text(key), value)) = map.next_entry::<Text, Option<&RawValue>>()? {
            let Some(value) = value else { continue };
            if fields.iter().any(|(earlier, _)| *earlier == key) {
                return Err(A::Error::custom(format!("the field '{}' is given twice", excerpt(&key))));
            }
            if fields.len() == MAX_FIELDS {
                return Err(A::Error::custom(format!("an object has more than {MAX_FIELDS} fields")));
            }
            fields.push((key, value));
        }
        Ok(Fields(fields))
    }
}

struct ListVisitor {
    max: usize,
}

impl<'de> Visitor<'de> for ListVisitor {
    type Value = (Vec<&'de RawValue>, usize);

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let mut items = Vec::new();
        while items.len() < self.max {
            let Some(item) = list.next_element()? else {
                let count = items.len();
                return Ok((items, count));
            };
            items.push(item);
        }
        let mut count = items.len();
        while list.next_element::<IgnoredAny>()?.is_some() {
            count += 1;
        }
        Ok((items, count))
    }
}
