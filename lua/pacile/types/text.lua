---@meta
-- The parts of the C module under texts and the iterative solvers.

---@class pacile.core
---@field solvers pacile.core.solvers
---@field text pacile.core.text

---@class pacile.core.matrix
---@field order fun(column: pacile.M): integer[] its rows by rising value; equal ones keep their order
---@field used_columns fun(x: pacile.M): integer[] those that store a cell
---@field place_columns fun(x: pacile.M, columns: integer[], width: integer): pacile.M sparse; undoes select_columns

---@class pacile.core.TermCounter
---@field add fun(self: pacile.core.TermCounter, texts: string[], first: integer): integer the last text counted
---@field commonest fun(self: pacile.core.TermCounter, least: integer, most: integer): string, string, pacile.M

---@class pacile.core.Vocabulary
---@field rows fun(self: pacile.core.Vocabulary, texts: string[], first: integer): pacile.M at least one

---@class pacile.core.text
---@field counter fun(words: integer, characters: integer, capacity: integer): pacile.core.TermCounter
---@field vocabulary fun(words: integer, characters: integer, ...: string|pacile.M): pacile.core.Vocabulary
---@field character_kinds fun(): integer[] four numbers for each rule: first, last, step and kind
---@field compose fun(text: string): string in NFC
---@field compose_all fun(texts: string[]): string[] the list itself, if that is composed
---@field fold fun(text: string): string as the tokenizer does
---@field decompose fun(code: integer): integer, ...
---Its general category, its combining class, its folding, and a chain's small letter.
---@field character fun(code: integer): string, integer, integer, integer
---@field longest_text integer bytes
---@field longest_gram integer
---@field most_terms integer

---Weights have a row for each feature, and a last row for the intercept. `...` is the first and last row to use.
---@class pacile.core.solvers
---@field scores fun(x: pacile.M, weights: pacile.M, ...: integer): pacile.M
---@field spread fun(sums: pacile.M, x: pacile.M, amounts: pacile.M, ...: integer) sums += [x 1]ᵀ amounts
---Returns the surrogate's sum, and replaces the scores by its slopes.
---@field differentiate fun(surrogate: string, scores: pacile.M, targets: pacile.M, ...: integer): number
---@field visit fun(surrogate: string, x: pacile.M, targets: pacile.M, weights: pacile.M, ...: any): number, number
---@field shift_intercept fun(weights: pacile.M, shift: pacile.M)
---@field pair_up fun(features: pacile.M, targets: pacile.M, most: integer, intercept: pacile.M): pacile.M, pacile.M
---@field descend fun(surrogate: string, x: pacile.M, targets: pacile.M, pattern: pacile.M, values: pacile.M, ...: any)
---@field largest_pairs fun(pattern: pacile.M, values: pacile.M, most: integer): pacile.M
---@field pack fun(weights: pacile.M): string, pacile.M, pacile.M the bytes, the units and the intercept
---@field packed_scores fun(x: pacile.M, bytes: string, units: pacile.M, intercept: pacile.M): pacile.M
