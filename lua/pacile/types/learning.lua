---@meta
-- The parts of the C module under features, ridge regression and models.

---@class pacile.core
---@field codec pacile.core.codec
---@field estimator pacile.core.estimator
---@field features pacile.core.features
---@field gibbs pacile.core.gibbs
---@field linear pacile.core.linear
---@field program pacile.core.program
---@field runtime pacile.core.runtime

---@alias pacile.M pacile.Matrix

---A fitted ridge regression.
---@class pacile.Estimator
---@field weights pacile.Matrix a row for each target; a column for each feature, or for each training row of a kernel
---@field intercept pacile.Matrix one row
---@field lambda number the penalty used
---@field scores fun(self: pacile.Estimator, x: pacile.Rows): pacile.Matrix the regression of each row

---@class pacile.core.estimator
---@field new fun(weights: pacile.M, intercept: pacile.M, lambda: number, row_map?: function): pacile.Estimator

---@class pacile.core.codec
---@field to_base64 fun(bytes: string): string
---@field from_base64 fun(text: string): string
---@field deflate fun(bytes: string, item_size: integer): string
---@field inflate fun(deflated: string, item_size: integer, size: integer): string
---@field checksum fun(bytes: string): string
---@field split_sparse fun(x: pacile.M): pacile.M, pacile.M each row's count, and each cell's column and value
---@field join_sparse fun(counts: pacile.M, cells: pacile.M, columns: integer): pacile.M

---@class pacile.core.features
---@field summarize fun(x: pacile.M): pacile.M, pacile.M, pacile.M each column's mean, spread and non-zero count
---@field rescale fun(x: pacile.M, shift?: pacile.M, divisor?: pacile.M): pacile.M
---@field fill_missing fun(x: pacile.M, fill: pacile.M): pacile.M
---@field mark_missing fun(x: pacile.M, markers: pacile.M): pacile.M x itself, unless a cell is its column's marker
---@field normalize fun(x: pacile.M): pacile.M
---@field round_rows fun(scores: pacile.M): pacile.M in place: rounds each row to 24 bits of its largest cell
---@field rbf fun(dots: pacile.M, gamma: number, a: pacile.M, b?: pacile.M): pacile.M in place; no b, lower triangle
---@field polynomial fun(dots: pacile.M, gamma: number, offset: number, degree: integer, lower: boolean): pacile.M

---@class pacile.core.gibbs
---In place; the slopes.
---@field error_probabilities fun(margins: pacile.M, noise: pacile.M, y: pacile.M): pacile.M, pacile.M
---@field count_log_risk fun(chances: pacile.M, stake: number): number, pacile.M the sum over rows, and its slopes
---@field log_losses fun(losses: pacile.M, stake: number): pacile.M −ln(1 − stake · loss)
---@field sample_labels fun(x: pacile.M, margin_weights: pacile.M, std: number, rng: pacile.Rng, draws: integer): table

---A Gram matrix here is its lower triangle.
---@class pacile.core.linear
---@field origin fun(x: pacile.M): pacile.M a row to subtract, where columns sit far from zero
---@field gram fun(x: pacile.M): pacile.M x xᵀ
---@field accumulate fun(gram: pacile.M, cross: pacile.M, target_sums: pacile.M, x: pacile.M, ...: any)
---@field add_outer fun(x: pacile.M, left: pacile.M, right: pacile.M, factor: number): pacile.M in place
---@field mirror fun(gram: pacile.M): pacile.M fills the upper triangle in place
---@field trace fun(x: pacile.M): number
---@field cholesky fun(gram: pacile.M, shift: number): pacile.M of gram + shift · I, in place
---@field triangular_solve fun(factor: pacile.M, sides: pacile.M, transposed: boolean): pacile.M each row, in place
---@field tridiagonalize fun(gram: pacile.M): pacile.M the bands; gram becomes the rotation
---@field tridiagonal_factor fun(bands: pacile.M, shift: number): pacile.M
---@field tridiagonal_solve fun(factor: pacile.M, sides: pacile.M): pacile.M
---@field tridiagonal_forms fun(factor: pacile.M, vectors: pacile.M): pacile.M
---@field leave_groups_out fun(factor: pacile.M, vectors: pacile.M, w: pacile.M, is_dual: boolean, ...: any)
---@field leave_one_out fun(targets: pacile.M, residuals: pacile.M, divisors: pacile.M): pacile.M, number

---@class pacile.core.program
---@field new fun(operations: table[]): pacile.core.Program from `operations.in_order`

---@class pacile.core.Program
---@field run fun(self: pacile.core.Program, raw: pacile.M, features?: pacile.M): pacile.M the scores
---@field method fun(self: pacile.core.Program, settings: pacile.MethodSettings): function of a model and one row

---@class pacile.core.runtime
---@field info fun(): table
---@field seconds fun(): number on a monotonic clock
---@field set_threads fun(count: integer)
---@field run_vector_path fun(path: integer, a: pacile.M, b: pacile.M): table?
