---@meta
-- Sketches of rows, in which copies lie close together. src/core/copies.h defines their distance.

---@class pacile.core
---@field copies pacile.core.copies

---@class pacile.SketchIndex
---For each sketch, the first indexed one within the radius, or 0. With a limit on the tries, it can miss many.
---@field first_within fun(self: pacile.SketchIndex, sketches: pacile.M, most_tried?: integer): integer[]
---Each pair of a sketch and an indexed one within the radius, as two lists, and the pairs that were compared.
---@field pairs_within fun(self: pacile.SketchIndex, sketches: pacile.M): integer[], integer[], integer

---@class pacile.core.copies
---@field project fun(x: pacile.M, scaling: pacile.M, shuffled?: boolean): pacile.M by rows of scales and of features
---@field sign fun(texts: string[]): pacile.M
---@field neighbours fun(sketches: pacile.M, rows: integer[], radius: number): pacile.M as `sketch.neighbours` reads it
---The other rows on the line through two, and those near it, by the sine of their angle.
---@field in_line fun(sketches: pacile.M, first: integer, second: integer, on: number, near: number): integer, integer
---@field index fun(sketches: pacile.M, radius: number): pacile.SketchIndex
