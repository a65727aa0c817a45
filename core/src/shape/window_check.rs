//! The rules on windows and groups that constant evaluation checks, as in `check`.

use super::formula::Formula;
use super::text::Text;
use super::window::WindowSpec;

/// No window of pooling starts wholly in the padding.
pub(crate) const fn pooling(window: WindowSpec) -> Option<Text> {
    if window.padding <= window.kernel / 2 {
        return None;
    }
    let message = Text::new("a padding of ").number(window.padding).text(" is more than half of a pooling window of ");
    Some(message.number(window.kernel))
}

/// Output padding picks among the sizes that the convolution would map to this input, and there are only so many.
pub(crate) const fn transposed(window: WindowSpec) -> Option<Text> {
    if window.output_padding < window.stride || window.output_padding < window.dilation {
        return None;
    }
    let message =
        Text::new("an output padding of ").number(window.output_padding).text(" must be less than the stride, ");
    Some(message.number(window.stride).text(", or the dilation, ").number(window.dilation))
}

/// `groups` divide `channels`, into parts of size `share` if that is given, as far as the sizes are fixed.
pub(crate) const fn groups(channels: &Formula, groups: &Formula, share: Option<&Formula>) -> Option<Text> {
    let (Some(channels), Some(groups)) = (channels.fixed(), groups.fixed()) else { return None };
    let message = Text::new("cannot split ").number(channels).text(" channels into ").number(groups).text(" groups");
    if groups == 0 || !channels.is_multiple_of(groups) {
        return Some(message);
    }
    if let Some(share) = share
        && let Some(share) = share.fixed()
        && share != channels / groups
    {
        return Some(message.text(" of ").number(share).text(", the size of the weight's axis 1"));
    }
    None
}

/// An axis that is resampled has entries before and after, if the sizes are fixed.
pub(crate) const fn resized(from: &Formula, to: &Formula) -> Option<Text> {
    match (from.fixed(), to.fixed()) {
        (Some(0), _) | (_, Some(0)) => {
            Some(Text::new("cannot resize an axis of ").axis(from).text(" to ").axis(to).text(": neither can be empty"))
        }
        _ => None,
    }
}
