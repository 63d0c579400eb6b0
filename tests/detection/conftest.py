import pytest
import torch


@pytest.fixture(autouse=True, scope="session")
def one_thread():
    """On tensors this small, torch's threads spend their time waiting for each other."""
    torch.set_num_threads(1)
