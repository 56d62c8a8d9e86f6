---@meta

---A loss with an embedding: Δ(z, y) = ⟨ψ(z), φ(y)⟩ for an output z and an answer y.
---@class pacile.Loss
---@field name string as in `pacile.loss`, or the one given
---@field dimension integer? the embedding's length; nil until the loss has seen the answers that settle it
---@field c_delta number? the largest ‖ψ(z)‖
---@field range number[] the least and the greatest value
---@field value fun(self: pacile.Loss, z: any, y: any): number the loss of output z when the answer is y
---@field embed fun(self: pacile.Loss, y: pacile.Answers): pacile.Matrix φ, a row for each answer
---@field embed_output fun(self: pacile.Loss, z: pacile.Answers): pacile.Matrix ψ, a row for each output
---@field decode fun(self: pacile.Loss, scores: pacile.Rows|number[]): pacile.Answers the best output for each row

---A matrix with a row for each answer or output, or a list of any Lua values for a user's loss.
---@alias pacile.Answers pacile.Matrix|any[]

---@class pacile.core
---@field loss pacile.core.loss

---@class pacile.core.loss
---@field functions fun(kind: string, size: integer, parameters?: pacile.Rows): table a definition's functions
---@field row fun(x: pacile.Matrix, row: integer): number[] whole numbers are integers
---@field is_decoder fun(value: any): boolean whether it is the `decode` that `functions` gives
---@field capped_median fun(y: pacile.Matrix, weights: pacile.Matrix, cap: number): number the best constant
---@field cell fun(x: pacile.Matrix, row: integer): number the same for one column
