---@meta

---@class pacile.learner
---The default of `certify`. It tries ridge regression, forests and boosted trees, and blends the best.
---`report.members` lists each one's `name`, `weight` and settings. `report.kernel`, `gamma`, `scaling` and `lambda` are
---those of the heaviest ridge member.
---@field auto fun(settings?: pacile.AutoSettings): pacile.Learner
---Gradient boosting on histograms. `report` has `rounds`, `trees`, `leaves` and `rate`.
---@field trees fun(settings?: pacile.TreesSettings): pacile.Learner
---LambdaMART, for rows of items under `ndcg` or `choice`. It takes the settings of `trees`, but for `patience` and
---`together`. It grows 100 `rounds` by default, with more `leaves` for more rows.
---@field lambdamart fun(settings?: pacile.TreesSettings): pacile.Learner
---Extremely randomised trees. Each scores a quarter of the rows before it learns from them, and `report.out_of_bag` is
---the loss of those scores.
---@field forest fun(settings?: pacile.ForestSettings): pacile.Learner
---Ridge regression. `report` has the `lambda` chosen, and in `leave_one_out` each one's `risk` and `squared_error`.
---@field ridge fun(settings?: pacile.RidgeSettings): pacile.Learner
---Kernel ridge regression. It takes m² numbers for m rows: for many, use `ridge` after `features.nystrom`.
---@field kernel_ridge fun(settings?: pacile.KernelRidgeSettings): pacile.Learner
---Logistic regression: a softmax for classes, and otherwise a sigmoid for each coordinate of the embedding.
---@field logistic fun(settings?: pacile.LogisticSettings): pacile.Learner
---A linear-chain conditional random field, for sequences.
---@field chain fun(settings?: pacile.ChainSettings): pacile.Learner
---A dependency parser, for trees.
---@field parser fun(settings?: pacile.ParserSettings): pacile.Learner
---Minimises the paper's Eq. 34, by Algorithm 1 when it is given a `schedule`.
---@field relaxed fun(settings?: pacile.RelaxedSettings): pacile.Learner
---Minimises Eq. 31 by Algorithm 2.
---@field score_function fun(settings?: pacile.ScoreFunctionSettings): pacile.Learner
---Minimises Eq. 31 by Algorithms 3 and 4.
---@field stochastic_search fun(settings?: pacile.StochasticSearchSettings): pacile.Learner
---Kernel dependency estimation: ridge regression that minimises the repaired Theorem 24.
---@field kde fun(settings?: pacile.KdeSettings): pacile.Learner

---@class pacile.LearnerSettings
---@field loss? pacile.Loss by default, that of the kind of answers
---@field features? pacile.FeatureStep[] steps that are fitted in order on the training rows
---@field progress? pacile.ProgressFunction is told how far the fit has come

---@class pacile.SeededSettings: pacile.LearnerSettings
---@field seed? integer 1 by default

---@class pacile.AutoSettings: pacile.SeededSettings
---@field kernel? "auto"|"linear"|"rbf" "linear" or "rbf" fits only that ridge regression
---@field memory? number megabytes to aim for beyond the rows. It lowers the landmarks and the forests' size
---The most megabytes that the saved model may take. It is an error if no model that small is found.
---@field model_size? number
---@field terms? integer as in `features.text`

---@class pacile.TreesSettings: pacile.SeededSettings
---Exactly this many, or with `patience` at most. By default it stops by itself, by 1,000.
---@field rounds? integer
---@field patience? integer stop after this many rounds without a held-out gain; by default 20, or 14 on many rows
---@field leaves? integer the most in a tree; by default 12 to 127, by the rows
---The share of each tree that is kept: 0.1, or 0.15 once the rows times a round's trees reach 100,000, or 0.2 from
---200,000 rows. A lower one raises the default `rounds` and `patience`.
---@field rate? number
---@field bins? integer the most ranges that a column is cut into; by default 32 to 255
---@field least_rows? integer the fewest in a leaf, judged by their curvature; by default √rows / 3, up to 20
---@field penalty? number the weight of the leaves' squared values; 1 by default
---@field feature_share? number drawn for each tree to split on; by default 0.6, and less above 16 features
---One tree a round for all outputs; by default above 10 outputs, or above 2 with under 2,000 rows.
---@field together? boolean

---@class pacile.ParserSettings: pacile.SeededSettings
---@field passes? integer 5 by default, and more over few words

---@class pacile.ForestSettings: pacile.SeededSettings
---@field trees? integer 200 by default
---@field tries? integer the random splits that a node chooses from; by default 2 √features
---@field least_rows? integer the fewest in a leaf; 1 by default. Raise it for noisy answers, or a smaller model
---@field bins? integer 255 by default

---@class pacile.RidgeSettings: pacile.LearnerSettings
---The penalty, or a list to choose from by leave-one-out; by default 25 values that follow the rows' scale.
---@field lambda? number|number[]
---@field intercept? boolean true by default. It is not penalised

---@class pacile.KernelRidgeSettings: pacile.RidgeSettings
---@field kernel? pacile.Kernel RBF by default

---@class pacile.LogisticSettings: pacile.SeededSettings
---@field lambda? number|number[] the penalty, or a list to choose from on held-out rows. `report.trials` lists them
---@field intercept? boolean true by default. It is not penalised
---@field tolerance? number it stops when a pass changes the solution by less than about this share; 0.01 by default

---@class pacile.ChainSettings: pacile.SeededSettings
---@field passes? integer 10 by default, or up to 40 on fewer than 500 sequences
---@field token_features? pacile.TokenFeatures names further features of a token

---@class pacile.PaperSettings: pacile.LearnerSettings
---@field alpha? number the prior's α; 0.5 by default
---@field t? number the prior's t; 0.5 by default
---@field kappa? number a bound on the norm of every possible row; by default, the largest in the data
---@field posterior? pacile.PosteriorChoice "wide" by default
---@field lambda? number in place of the prior's, which can be far above the one that predicts best
---@field start? pacile.Rows the first weights; zero by default
---@field schedule? pacile.Schedule the rates of gradient descent
---@field steps? integer the most steps; by default 2,000, or 50,000 when sampling
---It has converged when the gradient's norm is this share of its norm at zero; by default 1e-8, or 0.1 when sampling.
---@field tolerance? number
---@field callback? fun(state: pacile.RunState): boolean? runs after each step; false ends the run

---@class pacile.RelaxedSettings: pacile.PaperSettings
---@field solver? "auto"|"lbfgs"|"reweighted" used when there is no `schedule`

---@class pacile.ScoreFunctionSettings: pacile.PaperSettings
---@field samples? integer M, 20 by default
---@field seed? integer 1 by default
---@field rng? pacile.Rng in place of `seed`
---@field average? boolean whether to average the points visited; true without a `schedule`

---@class pacile.StochasticSearchSettings: pacile.ScoreFunctionSettings
---@field baseline_samples? integer M′, 5 by default
---@field coefficient? number a fixed â, in place of the M′ draws

---@class pacile.KdeSettings: pacile.LearnerSettings
---@field variance? number the posterior's s²
---@field lambda? number by default 1/(4s²m) with `variance`, and otherwise 1/√m
---@field output_kernel? pacile.Kernel a kernel on the answers, in place of the loss's embedding
---@field candidates? pacile.Rows the outputs to choose from with `output_kernel`; by default, the training answers
