"""Train in the processes that torchrun starts. In a lone process, each of these changes nothing.

Every process embeds its `share` of one batch, `gather`s all the vectors, computes the whole batch's loss and
calls `average_gradients`. That gives the gradients of one process with the whole batch.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, TypeVar

import torch
from torch import distributed
from torch.nn import functional

from matseek.errors import MatseekError

Result = TypeVar("Result")

# The others wait while the leader renders. If it dies, torchrun stops them.
_PATIENCE = timedelta(days=14)


@contextmanager
def joined(device: str) -> Iterator[None]:
    """Inside, "cuda" means this process's own GPU. A process that has joined already stays as it is."""
    if not distributed.is_available() or not distributed.is_torchelastic_launched() or processes() > 1:
        yield
        return
    if device == "cuda":
        wanted, present = int(os.environ["LOCAL_WORLD_SIZE"]), torch.cuda.device_count()
        if wanted > present:
            raise MatseekError(f"Each of the {wanted} processes needs a GPU, and this machine has {present}.")
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    distributed.init_process_group("cpu:gloo,cuda:nccl" if device == "cuda" else "gloo", timeout=_PATIENCE)
    try:
        yield
    finally:
        distributed.destroy_process_group()


def processes() -> int:
    return distributed.get_world_size() if distributed.is_available() and distributed.is_initialized() else 1


def is_leader() -> bool:
    return _rank() == 0


def on_leader(work: Callable[[], Result]) -> Result:
    """Only the leader does the work. The others wait, and get a copy of its result or its refusal."""
    if processes() == 1:
        return work()
    outcome: list[Any] = [None, None]
    if is_leader():
        try:
            outcome[0] = work()
        except (MatseekError, OSError) as error:
            outcome[1] = error
    distributed.broadcast_object_list(outcome, device=torch.device("cpu"))
    result, refusal = outcome
    if refusal:
        raise refusal
    return result


def share(batch: torch.Tensor) -> torch.Tensor:
    """This process's rows of a batch that is the same in all."""
    if len(batch) < processes():
        raise MatseekError(f"A batch of {len(batch)} cannot be shared among {processes()} processes.")
    return batch[slice(*_bounds(len(batch)))]


def gather(vectors: torch.Tensor, count: int) -> torch.Tensor:
    """All `count` rows of a batch, from each process's vectors of its share. Gradients flow back to each."""
    if processes() == 1:
        return vectors
    start, stop = _bounds(count)
    # A sum of padded shares, since all_gather wants shares of one size.
    return _SumOverProcesses.apply(functional.pad(vectors, (0, 0, start, count - stop)))


def average_gradients(parameters: Iterable[torch.nn.Parameter]) -> None:
    if processes() == 1:
        return
    gradients = [parameter.grad for parameter in parameters if parameter.grad is not None]
    mean = _summed(torch.cat([gradient.flatten() for gradient in gradients])) / processes()
    for gradient, part in zip(gradients, mean.split([each.numel() for each in gradients]), strict=True):
        gradient.copy_(part.view_as(gradient))


def _rank() -> int:
    return distributed.get_rank() if processes() > 1 else 0


def _bounds(count: int) -> tuple[int, int]:
    return count * _rank() // processes(), count * (_rank() + 1) // processes()


def _summed(values: torch.Tensor) -> torch.Tensor:
    total = values.clone(memory_format=torch.contiguous_format)
    distributed.all_reduce(total)
    return total


class _SumOverProcesses(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: torch.Tensor) -> torch.Tensor:
        return _summed(values)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> torch.Tensor:
        return _summed(gradient)
