---@meta
-- The parts of the C module under trees and ranks.

---@class pacile.core
---@field ranks pacile.core.ranks
---@field trees pacile.core.trees

---`columns` has a row for each column of the data.
---@class pacile.core.ranks
---Each band's lowest value, highest value and count.
---@field bands fun(columns: pacile.M, column: integer, most: integer): number[], number[], number[]
---@field used_rows fun(columns: pacile.M): integer[] those that are not all zero
---@field rank fun(x: pacile.M, counts: pacile.M, knots: pacile.M): pacile.M
---@field clip fun(x: pacile.M, limit: number): pacile.M

---@class pacile.core.trees
---@field binning fun(bytes: string, columns: integer): pacile.Binning
---@field ensemble fun(binning: pacile.Binning, trees: string, link: pacile.Link, ...: any): pacile.Ensemble
---@field grower fun(binning: pacile.Binning, settings: table): pacile.Grower
---@field grow fun(...: pacile.Grower) grows each one's tree to its end, side by side
---After the tries come the least rows in a leaf, and whether its values are rounded.
---@field forest fun(block: pacile.Block, targets: pacile.M, tries: integer, ...: any): pacile.ForestGrower
---@field to_parts fun(binning: pacile.Binning, trees: string): string, string, string, string
---@field from_parts fun(binning: pacile.Binning, ...: string): string

---@class pacile.Binning
---@field block fun(self: pacile.Binning, x: pacile.M): pacile.Block with room for these rows
---@field unpack fun(self: pacile.Binning, bytes: string): pacile.Block
---@field join fun(self: pacile.Binning, ...: pacile.Block): pacile.Block their rows, one after another

---@class pacile.Block
---@field fill fun(self: pacile.Block, x: pacile.M): integer bins some more rows, and says how many are done
---@field pack fun(self: pacile.Block): string for this machine alone

---One tree: `begin`; then `take` and `add` each block, and `split`, until that returns true; then `score` and `tree`.
---@class pacile.Grower
---@field begin fun(self: pacile.Grower, output: integer, rng: pacile.Rng)
---After the targets may come a column of draws, and the range of those whose rows are held out.
---@field take fun(self: pacile.Grower, block: pacile.Block, means: pacile.M, targets: pacile.M, ...: any)
---@field add fun(self: pacile.Grower)
---@field sums fun(self: pacile.Grower): pacile.M one row, to add to other processes'
---@field split fun(self: pacile.Grower, sums?: pacile.M): boolean
---@field score fun(self: pacile.Grower, scores: pacile.M) adds the tree to the scores of the block in hand
---@field held_error fun(self: pacile.Grower): number of the means in hand
---@field tree fun(self: pacile.Grower): string

---@class pacile.ForestGrower
---@field begin fun(self: pacile.ForestGrower, draws: pacile.M, rng: pacile.Rng)
---Whether the four trees are done, the cells that were visited, and what was written of each tree.
---@field grow fun(self: pacile.ForestGrower, scores?: pacile.M): boolean, integer, string, string, string, string

---@class pacile.Ensemble
---@field predict fun(self: pacile.Ensemble, x: pacile.M): pacile.M
---@field add fun(self: pacile.Ensemble, block: pacile.Block, scores: pacile.M) the plain sum of its leaves, in place
---@field count fun(self: pacile.Ensemble): integer, integer the trees and the leaves
