-- The public ways to make a loss.
local catalog = require "pacile.loss.catalog"
local check = require "pacile.support.check"
local scripted = require "pacile.loss.scripted"
local structure = require "pacile.loss.structure"

---@type table<string, fun(settings: table): pacile.Loss>
return check.merge(catalog.constructors, { custom = scripted.custom, define = scripted.define, structure = structure })
