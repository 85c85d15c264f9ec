"""The protocols of Vogt et al. (2021) and Preuß et al. (2021). They need the "train" extra."""
