"""Stands in for `qt`: PySide6, patched in place to behave as PythonQt does."""

import inspect

from PySide6 import QtCore, QtGui, QtUiTools, QtWidgets

_CLASSES = {
    name: getattr(module, name)
    for module in (QtCore, QtGui, QtWidgets, QtUiTools)
    for name in dir(module)
    if name.startswith("Q")
}
globals().update(_CLASSES)

# PySide takes the first two for overrides of virtual methods, and PythonQt keeps the third a method.
_KEPT_AS_METHODS = {"sizeHint", "minimumSizeHint", "singleShot"}
_read, _write = QtCore.QObject.property, QtCore.QObject.setProperty


def _attribute(name):
    def write(self, value):
        if not _write(self, name, value):
            raise AttributeError(f"Property {name!r} does not accept {value!r}")

    return property(lambda self: _read(self, name), write)


def _hide_getters(qt_class):
    """In PythonQt a Q_PROPERTY is an attribute, so `label.text()` fails."""
    meta = qt_class.staticMetaObject
    for name in {meta.property(index).name() for index in range(meta.propertyCount())} - _KEPT_AS_METHODS:
        setattr(qt_class, name, _attribute(name))


for _class in _CLASSES.values():
    if isinstance(_class, type) and issubclass(_class, QtCore.QObject):
        _hide_getters(_class)
QtCore.QObject.name = _attribute("objectName")


_connect, _disconnect = QtCore.SignalInstance.connect, QtCore.SignalInstance.disconnect
_connected = []


def _connect_strongly(signal, slot):
    """PythonQt keeps the object of a connected method alive, where no garbage collection sees it."""
    if inspect.ismethod(slot):
        _connected.append(slot)
    return _connect(signal, slot)


def _disconnect_and_release(signal, slot):
    if inspect.ismethod(slot):
        _connected.remove(slot)
    return _disconnect(signal, slot)


QtCore.SignalInstance.connect, QtCore.SignalInstance.disconnect = _connect_strongly, _disconnect_and_release


class QFileDialog:
    """Answers from a queue. Like PythonQt's, it returns a bare string, which is empty for Cancel."""

    answers = []  # noqa: RUF012

    @classmethod
    def getExistingDirectory(cls, parent, caption, folder=""):
        return str(cls.answers.pop(0))

    @classmethod
    def getOpenFileName(cls, parent, caption, folder, filters):
        return str(cls.answers.pop(0))

    getSaveFileName = getOpenFileName


class QDesktopServices:
    """Records what would be opened in another program."""

    opened = []  # noqa: RUF012

    @classmethod
    def openUrl(cls, url):
        cls.opened.append(url.toLocalFile())
        return True
