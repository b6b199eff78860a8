"""Start indexing, a download or an export, and follow it."""

from functools import partial

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse

from matseek.web import work
from matseek.web.routes.shared import Server
from matseek.web.schemas import DownloadOrder, ExportOrder, IndexOrder, Job

router = APIRouter(prefix="/jobs", tags=["jobs"])


@router.post("/index", status_code=202)
def start_index(server: Server, order: IndexOrder) -> Job:
    """Add a texture folder to the library, or update it. Its files are never changed."""
    folder = work.pasted_folder(order.folder)
    return server.jobs.start("index", folder, partial(work.index, server.library, folder))


@router.post("/download", status_code=202)
def start_download(server: Server, order: DownloadOrder) -> Job:
    """Download a material of ambientCG or Poly Haven into the library."""
    return server.jobs.start("download", order.name, partial(work.download, server.library, order))


@router.post("/export", status_code=202)
def start_export(server: Server, order: ExportOrder) -> Job:
    """Write a material as mtlx, gltf, glb, usd, unreal, unity or maps, downloading it first if need be."""
    return server.jobs.start("export", order.name, partial(work.export, server.library, order))


@router.get("", include_in_schema=False)
def list_jobs(server: Server) -> list[Job]:
    """The unfinished jobs and the latest finished ones, oldest first."""
    return server.jobs.all()


@router.get("/{id}")
def job(id: str, server: Server) -> Job:
    """How far a job has come, and once it has ended, its outcome or error."""
    return server.jobs.find(id)


@router.delete("/{id}", status_code=204)
def stop_job(id: str, server: Server) -> None:
    """Stop a job. What it has indexed is kept."""
    server.jobs.stop(server.jobs.find(id))


@router.get("/{id}/file", response_class=FileResponse)
def exported_file(id: str, server: Server) -> FileResponse:
    """What a finished export wrote: its one file, or a zip of several."""
    job = server.jobs.find(id)
    name = job.outcome and job.outcome.file
    if not name or not (file := server.jobs.folder(job.id) / name).is_file():
        raise HTTPException(404, "This job has no file to give.")
    return FileResponse(file, filename=name)
