"""Checks each service's health and diagnostics, and this machine's GPUs."""

import asyncio
import shutil
import subprocess
from collections.abc import Awaitable, Iterator
from pathlib import Path

from anthill.base.settings import PORT_OFFSETS, Service
from anthill.contracts.findings import Finding, Findings
from anthill_cli.diag.probe import Probe
from anthill_cli.diag.report import Report

_GPU_SECONDS = 5
_GPU_QUERY = ["nvidia-smi", "--query-gpu=name,memory.free,memory.total", "--format=csv,noheader"]


def everything(probe: Probe) -> Iterator[Awaitable[Report]]:
    yield from (_health(probe, service) for service in PORT_OFFSETS)
    diagnosed: list[Service] = ["kernel", "guardians", "proxy", "attention"]
    yield from (_diagnostics(probe, service) for service in diagnosed)
    yield asyncio.to_thread(lambda: Report(findings=_gpus()))


async def _health(probe: Probe, service: Service) -> Report:
    return Report(findings=[Finding(name=service, status="ok", detail=await probe.reach(service))])


async def _diagnostics(probe: Probe, service: Service) -> Report:
    return Report(findings=(await probe.ask(service, "/diagnostics", Findings)).findings)


def _gpus() -> list[Finding]:
    if shutil.which("nvidia-smi") is None:
        if Path("/.dockerenv").exists() or Path("/run/.containerenv").exists():
            return [_gpu("It cannot be seen from inside this container. On the host, run `nvidia-smi`.")]
        return [_gpu("None found: there is no nvidia-smi here.")]
    try:
        # Not subprocess.run: after killing one that is stuck in the driver, it would wait for it.
        query = subprocess.Popen(_GPU_QUERY, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace")
        said = query.communicate(timeout=_GPU_SECONDS)[0].strip()
    except subprocess.TimeoutExpired:
        query.kill()
        return [_gpu_trouble(f"nvidia-smi did not answer in {_GPU_SECONDS} s.")]
    except OSError as error:
        return [_gpu_trouble(f"nvidia-smi cannot run: {error.strerror}.")]
    rows = [line.rsplit(", ", 2) for line in said.splitlines()]
    if query.returncode or not rows or any(len(row) != 3 for row in rows):
        return [_gpu_trouble(f"nvidia-smi lists no GPU: {said[:200]}")]
    return [_gpu(f"{name}, {free} of {total} free") for name, free, total in rows]


def _gpu(detail: str) -> Finding:
    return Finding(name="gpu", status="ok", detail=detail)


def _gpu_trouble(detail: str) -> Finding:
    fix = "If the model should run on this machine's GPU, repair or reload NVIDIA's driver."
    return Finding(name="gpu", status="warning", detail=detail, fix=fix)
