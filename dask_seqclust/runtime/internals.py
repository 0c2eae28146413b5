"""All that we use of `distributed` beyond its public interface. Check it at each new version."""

import sys
from typing import Any

import distributed.utils
from distributed import Scheduler
from distributed.diagnostics.task_stream import TaskStreamPlugin
from tornado import web

PARENT_VARIABLE = "__DASK_PARENT_PID"  # a nanny leaves it in the environment


def keep_forkserver_preload() -> None:
    """Dask would import pandas, only to replace our list of modules with its own."""
    distributed.utils._forkserver_preload_set = True


def add_routes(scheduler: Scheduler, routes: Any) -> None:
    scheduler.http_application.add_handlers(".*", routes)


def dashboard_address(scheduler: Scheduler) -> tuple[str, int]:
    server: Any = scheduler.http_server
    return server.address, server.port


def add_to_menu(scheduler: Scheduler, page: str) -> None:
    if pages := sys.modules.get("distributed.dashboard.scheduler"):
        menu = pages.template_variables(scheduler)["pages"]
        if page not in menu:
            menu.append(page)


def load_on_first_visit(scheduler: Scheduler, page: str) -> None:
    """Serve Dask's own pages, with `page` in their menu, on a scheduler made without them.

    Importing them takes as long as starting all workers, and most jobs end unwatched.
    """
    scheduler.add_plugin(TaskStreamPlugin(scheduler))  # so a late visitor sees past tasks
    scheduler.http_application.add_application(_Loader(scheduler, page))


class _Loader(web.Application):
    """Asked for each path that nothing else serves. The pages that it adds are asked next."""

    def __init__(self, scheduler: Scheduler, page: str) -> None:
        super().__init__()
        self.waiting, self.page = [scheduler], page

    def find_handler(self, request: Any, **options: Any) -> Any:
        if self.waiting:
            from distributed.dashboard.scheduler import connect

            scheduler = self.waiting.pop()
            connect(scheduler.http_application, scheduler.http_server, scheduler)
            add_to_menu(scheduler, self.page)
        return super().find_handler(request, **options)
