"""The desktop window: Qt's browser, showing the app and nothing else."""

import os
import signal
import sys
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMessageLogContext, QtMsgType, QUrl, qInstallMessageHandler
from PySide6.QtGui import QIcon, QKeySequence, QShortcut
from PySide6.QtPrintSupport import QPrintDialog, QPrinter
from PySide6.QtWebEngineCore import (
    QWebEngineDownloadRequest,
    QWebEnginePage,
    QWebEngineProfile,
    QWebEngineSettings,
)
from PySide6.QtWebEngineWidgets import QWebEngineView
from PySide6.QtWidgets import QApplication, QFileDialog

ICON = Path(__file__).parents[1] / "static/icon.svg"
SIZE = (1000, 820)
ZOOMS = {"Ctrl++": 1.1, "Ctrl+=": 1.1, "Ctrl+-": 1 / 1.1, "Ctrl+0": None}


def start(advice: str) -> QApplication:
    """Qt aborts where it cannot open a window, so `advice` has to be given on its way out."""

    def tell(kind: QtMsgType, _: QMessageLogContext, message: str) -> None:
        if kind == QtMsgType.QtFatalMsg:
            print(f"Error: {advice} ({message.splitlines()[0]})", file=sys.stderr, flush=True)
            os._exit(2)

    qInstallMessageHandler(tell)
    application = QApplication(["Oracy"])
    application.setWindowIcon(QIcon(str(ICON)))
    return application


def show(application: QApplication, address: str, agent: str, folder: Path) -> None:
    """Returns when the window is closed. `folder` keeps the choice of microphone."""
    profile = QWebEngineProfile("oracy")
    profile.setPersistentStoragePath(str(folder))
    profile.setCachePath(str(folder))
    profile.setHttpCacheType(QWebEngineProfile.HttpCacheType.MemoryHttpCache)
    profile.setPersistentCookiesPolicy(
        QWebEngineProfile.PersistentCookiesPolicy.NoPersistentCookies
    )
    profile.setHttpUserAgent(agent)
    view, printer = QWebEngineView(), QPrinter(QPrinter.PrinterMode.HighResolution)
    view.setPage(page := QWebEnginePage(profile, view))
    page.settings().setAttribute(QWebEngineSettings.WebAttribute.PlaybackRequiresUserGesture, False)

    def save(download: QWebEngineDownloadRequest) -> None:
        usual = Path(download.downloadDirectory(), download.downloadFileName())
        if chosen := QFileDialog.getSaveFileName(view, "Save", str(usual))[0]:
            download.setDownloadDirectory(str(Path(chosen).parent))
            download.setDownloadFileName(Path(chosen).name)
            download.accept()

    def print_page() -> None:
        if QPrintDialog(printer, view).exec():
            view.print(printer)

    def zoom(step: float | None) -> None:
        view.setZoomFactor(view.zoomFactor() * step if step else 1)

    profile.downloadRequested.connect(save)
    page.printRequested.connect(print_page)
    QShortcut(QKeySequence("Ctrl+Q"), view, view.close)
    QShortcut(QKeySequence.StandardKey.Back, view, view.back)
    for keys, step in ZOOMS.items():
        QShortcut(QKeySequence(keys), view, partial(zoom, step))
    for action in (page.WebAction.SavePage, page.WebAction.ViewSource):
        page.action(action).setVisible(False)
    view.setWindowTitle("Oracy")
    view.resize(*SIZE)
    view.load(QUrl(address))
    view.show()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python cannot handle it while Qt waits
    application.exec()
