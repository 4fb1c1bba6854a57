"""Reading a case: from what happens in the scene and the panel to the next search."""

from collections.abc import Sequence

import slicer

from NoduleRetrievalLib.api.search import Finding, Match

from ..earlier import Earlier, earlierAt
from ..match_pages import MatchPages
from ..reading import Analysis, Reading
from ..scene import volumes
from ..scene.frames import flipped
from ..scene.watcher import Watcher, singleShotTimer
from ..views.comparison import Comparison
from .examination import ExaminationFold
from .exports import ExportFold
from .filters import FilterFold
from .form import Form
from .jobs import Jobs
from .libraries import LibraryList
from .options import Options
from .results import Results
from .review import ReviewBar
from .sources import Sources

_LAYOUT_SETTLES_MS = 50
"""Views get their sizes from the event loop, after the layout was changed."""


class ReadTab:
    """Every action ends in `refresh`, which shows the scene and the settings as they are."""

    def __init__(self, form: Form, reading: Reading, comparison: Comparison, jobs: Jobs) -> None:
        self._form, self._reading = form, reading
        self._active = False
        self._watcher = Watcher(self._sceneChanged, self._sceneSettled)
        self._shown: Analysis | None = None
        self._pan = singleShotTimer(self._panToNodule)
        self.pages = MatchPages(reading)
        self.results = Results(form, reading, self.pages, comparison, self._moreLike)
        self._sources = Sources(form, reading, self.refresh, self._refreshAndJump)
        self._options = Options(form, reading, self.refresh)
        self.filters = FilterFold(form, reading, self.refresh)
        self.libraries = LibraryList(form, reading, self.refresh)
        self._exports = ExportFold(form, reading, self.libraries)
        self._review = ReviewBar(form, reading, jobs, self._refreshIfActive)
        self._examination = ExaminationFold(form, reading, self.refresh, self._showEarlier)
        ui = form.ui
        form.on(ui.noduleList.currentRowChanged, self._select)
        form.on(ui.removeButton.clicked, self._remove)
        form.on(ui.editButton.clicked, self._edit)
        form.on(ui.searchAgainButton.clicked, self._searchAgain)
        form.on(ui.trustGeometryButton.clicked, self._trustGeometry)
        form.on(ui.backButton.clicked, self._back)
        form.on(ui.previousButton.clicked, lambda: self._turn(-1))
        form.on(ui.nextButton.clicked, lambda: self._turn(1))

    def activate(self) -> None:
        """Catch up with the scene, and follow it from now on."""
        self._active = True
        if self._reading.state.problem:
            self._form.say(self._reading.state.problem, failed=True)
        self.refresh()

    def deactivate(self) -> None:
        """Stop following the scene."""
        self._active = False
        self._sources.stopPlacing()
        self._watcher.stop()
        self._pan.stop()
        self.results.close()
        self._form.ui.matchesBox.hide()

    def forget(self) -> None:
        """Let go of a scene that was closed or replaced."""
        self._shown = None
        self.results.earlier = None
        self.pages.search(None)
        self._sources.forget()

    def refresh(self, always: bool = True) -> None:
        """Measure what is new, search, and show it. Without `always`, an unchanged result is left as it is shown."""
        reading = self._reading
        analysis = None
        with self._form.working():
            self._sources.followViews()
            self._sources.refuseStrayClicks()
            reading.followScene()
            if reading.current:
                analysis = reading.analysis(reading.current)
        changed = analysis is not self._shown
        self._shown = analysis
        earlier = earlierAt(reading, reading.current)
        priorChanged = earlier != self.results.earlier
        self.results.earlier = earlier
        if always or changed or priorChanged:
            self._searchAndShow()
        else:
            self.results.showChanges()
        if changed:
            self._jumpToNodule()
        for section in (self._sources, self._options, self.filters, self.libraries, self._review, self._examination):
            section.show()
        self._watcher.watch([*reading.nodules.nodes(), *self._sources.nodes(), reading.examiner.prior])
        self._watcher.rest()

    @property
    def _finding(self) -> Finding | None:
        return self._shown.finding if self._shown else None

    def _searchAndShow(self) -> None:
        with self._form.working():
            self.pages.search(self._finding)
            self._options.offerDescriptors()
        with self._form.working():
            self.results.show()

    @property
    def _placeLps(self) -> Sequence[float] | None:
        """Where the current nodule is. A possible mass has a place but no finding."""
        if self._finding:
            return self._finding.seed_lps
        current = self._reading.current
        return flipped(current.seedRas) if current and current.seedRas else None

    def _jumpToNodule(self) -> None:
        if not self._placeLps:
            return
        if volumes.shownVolume() is None:
            volumes.showVolume(self._reading.volume)
        volumes.jumpTo(self._placeLps)
        self._pan.start(_LAYOUT_SETTLES_MS)

    def _panToNodule(self) -> None:
        if self._placeLps:
            volumes.panTo(self._placeLps)

    def _showEarlier(self, earlier: Earlier) -> None:
        volumes.jumpTo(earlier.nowLps)
        volumes.panTo(earlier.nowLps)
        self.results.showPrior(earlier)

    def _refreshIfActive(self) -> None:
        if self._active:
            self._refreshAndJump()

    def _sceneChanged(self) -> None:
        with self._form.working():
            self.results.showChanges()

    def _sceneSettled(self) -> None:
        if self._reading.nodules.dragged() or self._reading.nodules.unusedPoints():
            self._form.say("")
        with self._form.working():
            self.refresh(always=False)

    def _refreshAndJump(self) -> None:
        self.refresh()
        self._jumpToNodule()

    def _select(self) -> None:
        nodules = self._reading.nodules.all()
        row = self._form.ui.noduleList.currentRow
        if 0 <= row < len(nodules):
            self._reading.select(nodules[row])
            self._refreshAndJump()

    def _remove(self) -> None:
        if self._reading.current:
            self._reading.remove(self._reading.current)
            self.refresh()

    def _searchAgain(self) -> None:
        if self._reading.current:
            self._reading.analyse(self._reading.current)
            self.refresh()

    def _trustGeometry(self) -> None:
        self._reading.trustGeometry()
        self.refresh()

    def _edit(self) -> None:
        nodule = self._reading.current
        if nodule and nodule.counts and self._reading.nodules.segment(nodule) is None:
            self._reading.nodules.startOutline(nodule)
        segment = nodule and self._reading.nodules.segment(nodule)
        if not segment:
            return
        segmentation, segmentId = segment
        self._refreshAndJump()
        slicer.util.selectModule("SegmentEditor")
        editor = slicer.util.getModuleWidget("SegmentEditor").editor
        editor.setSegmentationNode(segmentation)
        editor.setSourceVolumeNode(self._reading.volume)
        editor.setCurrentSegmentID(segmentId)

    def _moreLike(self, match: Match) -> None:
        self.pages.follow(match)
        self.refresh()

    def _back(self) -> None:
        self.pages.back()
        self.refresh()

    def _turn(self, pages: int) -> None:
        self.pages.turn(pages)
        self.refresh()
