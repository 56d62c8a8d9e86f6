-- Gaussians over matrices: the priors and posteriors of the PAC-Bayes bounds.
return require("pacile.core").gaussian.new
