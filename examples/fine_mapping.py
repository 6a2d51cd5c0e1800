# %% [markdown]
# # Fine-mapping from a PLINK file
#
# Which of many linked SNPs cause a trait? This page simulates 1500 people and 20,000 SNPs, in
# blocks of 50 with strong linkage, and writes them with `pip install bed-reader`.

# %%
import bed_reader
import numpy as np
import pandas as pd
from scipy.signal import lfilter

from singleindex import ForwardScreen, SingleIndexRegressor, open_plink

rng = np.random.default_rng(0)
shocks = rng.standard_normal((2, 1500, 400, 50), dtype=np.float32) * np.sqrt(1 - 0.999**2)
shocks[..., 0] /= np.sqrt(1 - 0.999**2)
haplotypes = lfilter([1], [1, -0.999], shocks) > rng.uniform(0, 0.6, (400, 1))
calls = haplotypes.sum(axis=0, dtype=np.int8).reshape(1500, 20_000)
snp = np.arange(20_000)
about = {
    "sid": [f"rs{j}" for j in snp],
    "chromosome": snp // 5000 + 1,
    "bp_position": snp % 5000 * 2000 + 1,
}
bed_reader.to_bed("study.bed", calls, properties=about)

# %% [markdown]
# Three SNPs act through a curve: the trait rises with their burden, at first slowly.

# %%
causal = [2025, 9010, 16_540]
burden = calls[:, causal].sum(axis=1)
people = pd.DataFrame({"age": rng.uniform(40, 70, 1500)})
people["trait"] = 0.1 * burden**2 + 0.02 * people["age"] + rng.standard_normal(1500)

# %% [markdown]
# ## A scan
#
# `open_plink` maps the file, and the fits read it packed. Each SNP's own test shows three peaks.

# %%
genotypes = open_plink("study.bed")
scan = ForwardScreen().fit(genotypes, people["trait"], covariates=people[["age"]])
print(np.sum(scan.pvalues_ < 5e-8), "SNPs have p < 5e-8")
scan.plot_scores()

# %% [markdown]
# ## Credible sets
#
# The joint fit takes one SNP from each peak. Its credible set holds the true one with probability
# 95%, and the SNP that was selected need not be the most probable in its set.

# %%
model = SingleIndexRegressor().fit(genotypes, people["trait"], covariates=people[["age"]])
for members in model.credible_sets_:
    chances = model.inclusion_probabilities_[members].round(2).tolist()
    print(dict(zip(genotypes.snp_names[members].tolist(), chances, strict=True)))
print("Causal:", genotypes.snp_names[causal].tolist())
model.plot_credible_sets()

# %%
print(f"Linearity: p = {model.linearity_pvalue_:.0e}")
model.plot_link()

# %% [markdown]
# For relatives or several populations, add `kinship="columns"` to `fit`. From a shell, the same fit
# is `singleindex fit study.bed trait --phenotypes people.csv --control age`.
