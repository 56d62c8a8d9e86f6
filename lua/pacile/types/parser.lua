---@meta
-- The part of the C module under the parser. src/binding/parser.c describes it.

---@class pacile.core
---@field parser pacile.core.parser

---@alias pacile.ParserTrainer { pack: fun(self: pacile.ParserTrainer): string }

---@class pacile.core.parser
---@field trainer fun(bits: integer): pacile.ParserTrainer
---@field heads fun(weights: string|pacile.ParserTrainer, keys: pacile.M, answers?: integer[]): pacile.M
---@field tree fun(chances: pacile.M): integer[], number[]
---@field labels fun(weights: string|pacile.ParserTrainer, keys: pacile.M, count: integer, y?: integer[]): pacile.M
