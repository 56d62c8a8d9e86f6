---@meta

---@class pacile.features
---Divides each column by its standard deviation (divisor m), unless that is 0. `center` first subtracts the mean,
---and is the default for dense rows.
---@field standardize fun(settings?: {center?: boolean}): pacile.FeatureStep
---@field bias fun(settings?: {value?: number}): pacile.FeatureStep adds a constant column, of 1 by default
---@field normalize fun(settings?: table): pacile.FeatureStep scales each row to norm 1. A row of zeros stays
---Each cell becomes the share of its column's training values below it, with ties counting half. That is exact for up
---to 64 distinct values, linear between those kept, and level beyond them. `keep_zeros` subtracts the rank of zero,
---and is the default for sparse rows.
---@field rank fun(settings?: {keep_zeros?: boolean}): pacile.FeatureStep
---Features whose dot products approximate a kernel: by default RBF, on 1,000 landmarks.
---@field nystrom fun(settings?: {kernel?: pacile.Kernel, landmarks?: integer, seed?: integer}): pacile.FeatureStep
---Turns each text into a sparse row of TF-IDF weights, after the row's other columns.
---@field text fun(settings?: pacile.TextStepSettings): pacile.FeatureStep
---@field custom fun(settings: pacile.CustomStepSettings): pacile.FeatureStep a step written in Lua

---@class pacile.TextStepSettings
---@field words? integer 1 for words, 2 (the default) for pairs of neighbours too, or 0 for neither
---@field characters? integer the longest run of characters within a word, from 0 to 8; 5 by default
---@field terms? integer the most terms over all of a row's texts; 100,000 by default. The commonest are kept
---@field rarest? integer a term must be in this many texts; 1 by default

---@class pacile.CustomStepSettings
---@field apply fun(x: pacile.Matrix, state: any): pacile.Rows gives a row for each row, and treats each on its own
---Gives the state from the training rows. It is saved if it holds only matrices and up to 10,000 plain values.
---@field fit? fun(x: pacile.Matrix): any
---@field name? string finds the step again on loading. Two steps of one model need different names

---@class pacile.kernel
---@field linear fun(settings?: table): pacile.Kernel the dot product a · b
---@field rbf fun(settings?: {gamma?: number}): pacile.Kernel the Gaussian exp(−γ‖a − b‖²); by default γ = 1/features
---The power (γ a · b + offset)^degree. By default the degree is 2, and the others are 1.
---@field polynomial fun(settings?: {degree?: integer, gamma?: number, offset?: number}): pacile.Kernel
