//! Asks for memory before it is needed. Thousands of games do not fit in the processor's cache, and waiting for each
//! line in turn would take longer than playing the moves.

const LINE_BYTES: usize = 64;
/// About as many lines as a core can wait for at once.
const MOST_BYTES: usize = 16 * LINE_BYTES;

/// Where a value, or the beginning of a large one, lies. It is only a hint, so it may outlive the value.
#[derive(Clone, Copy, Default)]
pub struct Span {
    start: usize,
    end: usize,
}

impl Span {
    #[inline(always)]
    pub fn of<T: ?Sized>(value: &T) -> Self {
        let start = std::ptr::from_ref(value).addr();
        Self { start, end: start + size_of_val(value).min(MOST_BYTES) }
    }

    /// With this many bytes more on each side.
    pub fn widened(self, before: usize, after: usize) -> Self {
        Self { start: self.start.saturating_sub(before), end: self.end + after }
    }

    /// Starts to load it, and does not wait.
    #[inline(always)]
    pub fn prefetch(self) {
        let mut line = self.start - self.start % LINE_BYTES;
        while line < self.end {
            branches::prefetch_read_data::<u8, 0>(std::ptr::without_provenance(line));
            line += LINE_BYTES;
        }
    }
}

#[inline(always)]
pub fn prefetch<T: ?Sized>(value: &T) {
    Span::of(value).prefetch();
}

/// Starts to load the place where `items` grows.
#[inline(always)]
pub fn prefetch_end<T>(items: &[T]) {
    branches::prefetch_read_data::<T, 0>(items.as_ptr_range().end);
}
