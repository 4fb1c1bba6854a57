"""The points and segments that stand for nodules in the scene."""

from dataclasses import replace
from typing import Any

import SimpleITK as sitk
import slicer
from slicer.i18n import tr as _

from .segments import Stamp, samePlace, stampOf, writeMask
from .store import Record, Store, newKey

VOLUME, POINTS, SEGMENTATION = "Volume", "Points", "Segmentation"
_ROLES = VOLUME, POINTS, SEGMENTATION
OUTLINE_COLOUR = (1.0, 0.69, 0.13)
_OWNER = "NoduleRetrieval.Volume"
"""The reference from the module's own point list and segmentation to their volume."""


class Marks:
    """Changes only the module's own nodes, and in them never a segment that the user has edited."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._held: list[tuple[Record, dict[str, Any]]] = []

    @property
    def volume(self) -> Any:
        """The volume being read, or None."""
        return self._store.node(VOLUME)

    def setVolume(self, volume: Any) -> None:
        """Read another volume. The last one's points and outlines are kept, and hidden."""
        self._showOwn(self.volume, False)
        self._showOwn(volume, True)
        self._store.setNode(VOLUME, volume)

    def hold(self) -> None:
        """Note every nodule before a scene is imported, since that scene's state replaces the present one."""
        store = self._store
        self._held = [(record, {role: store.node(role, record) for role in _ROLES}) for record in store.records]

    def restore(self) -> None:
        """Put back the nodules that the import displaced. They get new keys, as the import may be their own copy."""
        store, held, self._held = self._store, self._held, []
        present = {None, *(store.node(VOLUME, record) for record in store.records)}
        for record, nodes in held:
            if nodes[VOLUME] not in present:
                store.records.append(kept := replace(record, key=newKey()))
                for role, node in nodes.items():
                    store.setNode(role, node, kept)
                self._showOwn(nodes[VOLUME], nodes[VOLUME] is self.volume)
                store.save()

    @property
    def records(self) -> list[Record]:
        """The nodules of the volume being read."""
        volume = self.volume
        return [record for record in self._store.records if volume and self._store.node(VOLUME, record) is volume]

    def nodes(self) -> set[Any]:
        """Every node on which those nodules depend."""
        used = [self._store.node(role, record) for record in self.records for role in (POINTS, SEGMENTATION)]
        return {self.volume, self._own(POINTS, self.volume), *used} - {None}

    def owner(self, node: Any) -> Any:
        """The volume for which the module made a point list or segmentation; None if the node is the user's."""
        return node.GetNodeReference(_OWNER)

    def pointList(self) -> Any:
        """The module's own list of points on this volume, made if need be."""
        if node := self._own(POINTS, self.volume):
            return node
        node = self._newOwn("vtkMRMLMarkupsFiducialNode", _("Nodule points"))
        node.GetDisplayNode().SetSelectedColor(OUTLINE_COLOUR)
        node.GetDisplayNode().SetGlyphTypeFromString("CrossDot2D")
        node.GetDisplayNode().SetPointLabelsVisibility(False)
        return node

    def unusedPoints(self, node: Any = None) -> list[str]:
        """The ids of the placed points that are no nodule yet, in a list or in the module's own."""
        node = node or self._own(POINTS, self.volume)
        used = {record.pointId for record in self.records if self._store.node(POINTS, record) is node}
        indices = range(node.GetNumberOfControlPoints() if node else 0)
        placed = [index for index in indices if node.GetNthControlPointPositionStatus(index) == node.PositionDefined]
        return [pointId for pointId in map(node.GetNthControlPointID, placed) if pointId not in used] if placed else []

    def addPoint(self, node: Any, pointId: str) -> Record:
        """Make a nodule of a point. In the user's own list, its label is its name."""
        index = node.GetNthControlPointIndexByID(pointId)
        if self.owner(node):
            node.SetNthControlPointLabel(index, self._freeName(""))
        return self._add(Record(self._freeName(node.GetNthControlPointLabel(index)), pointId=pointId), POINTS, node)

    def addSegment(self, node: Any, segmentId: str) -> Record:
        """Make a nodule of a segment, unless it is one already."""
        for record in self.records:
            if self.segment(record) == (node, segmentId):
                return record
        name = self._freeName(node.GetSegmentation().GetSegment(segmentId).GetName())
        return self._add(Record(name, segmentId=segmentId), SEGMENTATION, node)

    def point(self, record: Record) -> tuple[list[float], list[float]] | None:
        """The nodule's point in the world and in its list's own frame, if it has one."""
        node = self._store.node(POINTS, record)
        index = node.GetNthControlPointIndexByID(record.pointId) if node else -1
        if index < 0 or node.GetNthControlPointPositionStatus(index) != node.PositionDefined:
            return None
        return list(node.GetNthControlPointPositionWorld(index)), list(node.GetNthControlPointPosition(index))

    def dragged(self, record: Record) -> bool:
        """Whether the point is new or was moved by hand. A transform moves it in only one of its two frames."""
        point = self.point(record)
        return point is not None and not samePlace(point[0], record.seedRas) and not samePlace(point[1], record.seedOwn)

    def segment(self, record: Record) -> tuple[Any, str] | None:
        """The nodule's segmentation node and segment id, if it has a segment."""
        node = self._store.node(SEGMENTATION, record)
        exists = node and record.segmentId and node.GetSegmentation().GetSegment(record.segmentId)
        return (node, record.segmentId) if exists and record.segmentId else None

    def stamp(self, record: Record) -> Stamp | None:
        """The stamp of the nodule's segment as it is now."""
        segment = self.segment(record)
        return stampOf(*segment) if segment else None

    def untouched(self, record: Record) -> bool:
        """Whether the segment holds just the voxels that the module wrote."""
        stamp = self.stamp(record)
        return bool(stamp and record.written and stamp.voxels == record.written.voxels)

    def outline(self, record: Record, mask: sitk.Image) -> None:
        """Write the nodule's segment. If the user has edited the last one, that stays and this is a new one."""
        if not self.untouched(record):
            node = self._segmentation()
            record.segmentId = node.GetSegmentation().AddEmptySegment("", record.name, OUTLINE_COLOUR)
            self._store.setNode(SEGMENTATION, node, record)
        node = self._store.node(SEGMENTATION, record)
        writeMask(node, str(record.segmentId), mask)
        record.written = self.stamp(record)

    def dropOutline(self, record: Record) -> None:
        """Part the nodule from its segment, and remove that unless it is the user's work."""
        if self.untouched(record):
            self._store.node(SEGMENTATION, record).RemoveSegment(record.segmentId)
        record.segmentId = record.written = None

    def remove(self, record: Record) -> None:
        """Forget a nodule, and remove what the module made for it."""
        self.dropOutline(record)
        points = self._store.node(POINTS, record)
        if self.point(record) and self.owner(points):
            points.RemoveNthControlPoint(points.GetNthControlPointIndexByID(record.pointId))
        self.forget(record)

    def forget(self, record: Record) -> None:
        """Forget a nodule, and leave its point and segment."""
        for role in _ROLES:
            self._store.setNode(role, None, record)
        self._store.records.remove(record)

    def _add(self, record: Record, role: str, node: Any) -> Record:
        self._store.records.append(record)
        self._store.setNode(VOLUME, self.volume, record)
        self._store.setNode(role, node, record)
        return record

    def _freeName(self, wanted: str) -> str:
        taken = {record.name for record in self.records}
        numbers = range(1, len(taken) + 3)
        names = [wanted, *(f"{wanted} ({n})" for n in numbers[1:])] if wanted else []
        names += [_("Nodule {number}").format(number=n) for n in numbers]
        return next(name for name in names if name not in taken)

    def _segmentation(self) -> Any:
        if node := self._own(SEGMENTATION, self.volume):
            return node
        node = self._newOwn("vtkMRMLSegmentationNode", _("Nodule outlines"))
        node.SetReferenceImageGeometryParameterFromVolumeNode(self.volume)
        node.GetDisplayNode().SetOpacity2DFill(0.1)
        return node

    def _own(self, role: str, volume: Any) -> Any:
        className = "vtkMRMLMarkupsFiducialNode" if role == POINTS else "vtkMRMLSegmentationNode"
        nodes = slicer.util.getNodesByClass(className) if volume else ()
        return next((node for node in nodes if self.owner(node) is volume), None)

    def _showOwn(self, volume: Any, shown: bool) -> None:
        for node in filter(None, (self._own(role, volume) for role in (POINTS, SEGMENTATION))):
            node.SetDisplayVisibility(shown)

    def _newOwn(self, className: str, name: str) -> Any:
        node = slicer.mrmlScene.AddNewNodeByClass(className, slicer.mrmlScene.GenerateUniqueName(name))
        node.SetNodeReferenceID(_OWNER, self.volume.GetID())
        node.CreateDefaultDisplayNodes()
        return node
