local reader = require "tests.fuzz.reader"

local ARFF = [[
@relation r
@attribute x real
@attribute a {0,1}
@attribute b {0,1}
@attribute 'c&d' {0,1}
@attribute é {0,1}
@data
0.5,1,1,0,0
2,0,0,1,1
]]

return {
  -- The option holds the XML itself only if that starts with a tag and has no zero byte. Otherwise it is a path.
  prepare = function(text)
    return (text:find("^<") and "" or "<") .. text:gsub("%z", " ")
  end,
  run = function(text)
    reader.check(ARFF, { format = "arff", xml = text })
  end,
}
