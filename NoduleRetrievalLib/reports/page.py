"""The self-contained page of one or more queries."""

from collections.abc import Mapping
from pathlib import Path

from ..library.installed_ct import HOW_TO_GET_IMAGES
from ..search.result import Result
from . import case_words, evidence_words, outlined, pictures, strips, words
from .comparison import Comparison, shared_phrases
from .html import inline_script, write_html


def write_page(
    path: Path,
    results: Mapping[str, Result],
    failures: Mapping[str, str] | None = None,
) -> None:
    """Write each query beside its matches, as one HTML file that needs no other and no network.

    Args:
        path: The file to write. An earlier one is replaced once the new one is whole.
        results: Each nodule's result, by the name to show for it.
        failures: Why each other nodule has no result, by its name.

    Raises:
        LibraryError: A match can no longer be read from its library.
        ScanError: A query's CT can no longer be read.
        OSError: The file cannot be written.
    """
    write_comparing_page(
        path,
        "query.html",
        names=list(results),
        comparisons=map(Comparison, results.values()),
        failures=failures or {},
    )


def write_comparing_page(path: Path, template: str, /, **values: object) -> None:
    """Write a template that extends `pictured.html`, with all that its pictures and tables need."""
    write_html(
        Path(path),
        template,
        **values,
        script=inline_script("slices.js"),
        lung_filter=_window_filter(pictures.LUNG_WINDOW),
        soft_tissue_filter=_window_filter(pictures.SOFT_TISSUE_WINDOW),
        how_to_get_images=HOW_TO_GET_IMAGES,
        units_per_mm=strips.UNITS_PER_MM,
        scale_bar_mm=pictures.SCALE_BAR_MM,
        shared_phrases=shared_phrases,
        outlined=outlined,
        words=words,
        case_words=case_words,
        evidence_words=evidence_words,
    )


def _window_filter(window: tuple[float, float]) -> str:
    """The CSS filter that shows a strip's greys in a window of this width and level."""
    width_hu, level_hu = window
    slope = 255 * strips.HU_PER_GREY / width_hu
    offset = (strips.BLACK_HU - level_hu) / width_hu + 0.5
    # Each step clips its result to black and white, so the one that narrows the range goes first.
    if offset > 0:
        brightness = slope + 2 * offset
        return f"contrast({slope / brightness:.4f}) brightness({brightness:.4f})"
    contrast = 1 - 2 * offset
    return f"brightness({slope / contrast:.4f}) contrast({contrast:.4f})"
