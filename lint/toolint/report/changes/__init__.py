"""The formats of `show --since`. Each has `rendered(comparison)`; `outline` words the two that people read."""
