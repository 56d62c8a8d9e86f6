-- Words with a meaning of their own in a cell, and text as people save it. Exported models share the code.
local core = require "pacile.core"
local new_spelling = require "pacile.runtime.data.spelling"

return new_spelling(core.text)
