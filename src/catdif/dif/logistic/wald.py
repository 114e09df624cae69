"""M6 and S1 to S3 of the first paper (doi:10.1177/01466216261451502): the Wald test of g."""

from functools import partial

import numpy as np

from catdif.dif.data import DifData
from catdif.dif.logistic.models import MODELS
from catdif.dif.logistic.regression import fit_model
from catdif.dif.result import Result, over_pool, z_test


def wald_test(name: str, data: DifData, chosen: np.ndarray | None = None) -> Result:
    """Test the items that cleaning kept, or those of them that the mask `chosen` marks."""
    chosen = data.cleaned.kept if chosen is None else chosen
    fits = fit_model(data, MODELS[name], chosen)
    return z_test(
        np.where(chosen, over_pool(fits.status, chosen, ""), data.cleaned.fate),
        np.where(chosen[:, None], data.cleaned.by_group, data.n),
        over_pool(fits.estimate[:, 1], chosen),
        over_pool(fits.se[:, 1], chosen),
        deviance=over_pool(fits.deviance, chosen),
        optimizer_code=over_pool(fits.optimizer_code, chosen, 0),
        warned=over_pool(fits.warned, chosen, False),
        singular=over_pool(fits.singular, chosen, False),
        message=over_pool(fits.message, chosen, ""),
    )


m6, s1, s2, s3 = (partial(wald_test, name) for name in ("m6", "s1", "s2", "s3"))
