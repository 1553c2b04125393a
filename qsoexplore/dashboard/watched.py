"""What the state rests on: values that can be watched, notices, background jobs and keyboard shortcuts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from qsoexplore.dashboard.jobs import Job, Jobs, explain


class Notice(NamedTuple):
    text: str
    kind: str = "info"  # or "error"


class Shortcut(NamedTuple):
    help: str
    action: Callable[[], object]


@dataclass
class _Watcher:
    callback: Callable[[], object]
    names: frozenset[str]
    tab: str | None
    due: bool = False


class Watched:
    tab = ""
    notice: Notice | None = None

    def __init__(self) -> None:
        self.jobs = Jobs(self.complain)
        self.shortcuts: dict[tuple[str | None, str], Shortcut] = {}
        self._watchers: list[_Watcher] = []
        self._notifying = False

    def watch(self, callback: Callable[[], object], *names: str, tab: str | None = None) -> None:
        """Call `callback()` now, and once after each update that changes any of the named attributes.

        With `tab`, calls are put off until that tab is on show, so a hidden tab costs nothing.
        """
        for name in names:
            getattr(self, name)
        watcher = _Watcher(self.guard(callback), frozenset(names), tab, due=tab not in (None, self.tab))
        self._watchers.append(watcher)
        if not watcher.due:
            watcher.callback()

    def guard(self, action: Callable[..., object]) -> Callable[..., None]:
        """`action`, with any error shown on the page instead of being lost in the kernel."""

        def guarded(*arguments: Any, **options: Any) -> None:
            try:
                action(*arguments, **options)
            except Exception as error:
                self.complain(explain(error))

        return guarded

    def tell(self, text: str) -> None:
        self._set(notice=Notice(text))

    def complain(self, text: str) -> None:
        self._set(notice=Notice(text, "error"))

    def job(self, title: str) -> Job:
        """A new slot for background work. Make it once, and start it as often as needed."""
        return self.jobs.add(title)

    def shortcut(self, key: str, help: str, action: Callable[[], object], tab: str | None = None) -> None:
        """Bind a KeyboardEvent.key, such as "m" or "ArrowRight". A tab's keys override the general ones."""
        self._set(shortcuts={**self.shortcuts, (tab, key): Shortcut(help, self.guard(action))})

    @property
    def active_shortcuts(self) -> dict[str, Shortcut]:
        return {
            key: shortcut
            for scope in (None, self.tab)
            for (tab, key), shortcut in self.shortcuts.items()
            if tab == scope
        }

    def _set(self, **values: Any) -> None:
        self._notify(self._assign(**values))

    def _assign(self, **values: Any) -> set[str]:
        """Replace values without telling anyone, and return the names of those that changed."""
        changed = {name for name, value in values.items() if not _same(getattr(self, name), value)}
        vars(self).update({name: values[name] for name in changed})
        return changed

    def _notify(self, changed: set[str]) -> None:
        for watcher in self._watchers:
            watcher.due |= not watcher.names.isdisjoint(changed)
        if self._notifying:  # a watcher changed something; the loop below gets to it
            return
        self._notifying = True
        try:
            while due := next((w for w in self._watchers if w.due and w.tab in (None, self.tab)), None):
                due.due = False
                due.callback()
        finally:
            self._notifying = False


def _same(old: object, new: object) -> bool:
    return old is new or (isinstance(new, str | int | float | tuple) and old == new)
