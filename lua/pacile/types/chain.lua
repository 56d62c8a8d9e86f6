---@meta

---A sequence as numbered features.
---@class pacile.ChainExample

---@class pacile.ChainDictionary
local Dictionary = {}

---With tags, features that are new get numbers. Without, they are left out.
---@param length integer
---@param columns string[][] the words, then any other columns
---@param own? string[][] each token's further features
---@param numbers? pacile.Matrix a row for each token
---@param tags? string[]
---@param tag_numbers? table<string, integer>
---@return pacile.ChainExample
function Dictionary:encode(length, columns, own, numbers, tags, tag_numbers) end

---From now on, new features are left out even where there are tags.
function Dictionary:freeze() end

---Counts features with their tags, to decide which weights a chain has.
---@class pacile.ChainCounter
---@field add fun(self: pacile.ChainCounter, example: pacile.ChainExample)
local Counter = {}

---@param margin number
---@param dropout number
---@param initial_squares number
---@param negligible number
---@param least_gradient number
---@return pacile.ChainTrainer
function Counter:trainer(margin, dropout, initial_squares, negligible, least_gradient) end

---Its weights are three matrices: a row of the features' cells, those of the numbers, and the transitions.
---@class pacile.ChainTrainer
---@field learn fun(self: pacile.ChainTrainer, example: table, first: integer, last: integer, rate: number)
---@field scores fun(self: pacile.ChainTrainer, example: pacile.ChainExample): pacile.Matrix
---@field weights fun(self: pacile.ChainTrainer): pacile.Matrix, pacile.Matrix, pacile.Matrix
---@field set_weights fun(self: pacile.ChainTrainer, ...: pacile.Matrix)
---@field pack fun(self: pacile.ChainTrainer, scale: number, least: number): string

---Finished weights, and the dictionary of their features.
---@class pacile.ChainTagger

---@alias pacile.Decoding "tokens"|"path"|"spans"

---Its methods take a sequence as `encode` does.
---@class pacile.ChainDecoder
---@field marginals fun(self: pacile.ChainDecoder, length: integer, columns: string[][], ...): pacile.Matrix
local Decoder = {}

---@param length integer
---@param columns string[][]
---@param own? string[][]
---@param numbers? pacile.Matrix
---@param method pacile.Decoding
---@param names string[]
---@param only_tags? boolean which is faster, and gives no loss
---@return string[] tags
---@return number loss that the chain expects of them
function Decoder:decode(length, columns, own, numbers, method, names, only_tags) end

---@class pacile.core.chain
---@field dictionary fun(): pacile.ChainDictionary
---@field counter fun(dictionary: pacile.ChainDictionary, tags: integer, numbers: integer): pacile.ChainCounter
---@field tagger fun(packed: string, number_weights: pacile.Rows): pacile.ChainTagger
---@field are_words fun(row: any, further_columns: integer): boolean whether a row can be decoded as it is
local chain = {}

---@param tagger pacile.ChainTagger
---@param transitions pacile.Rows
---@param legal pacile.Rows
---@param types pacile.Rows
---@param outside integer
---@return pacile.ChainDecoder
function chain.decoder(tagger, transitions, legal, types, outside) end
