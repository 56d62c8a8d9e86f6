-- Runs the README's and the manual's snippets: each page's Lua blocks as one program, and its `pacile` commands,
-- in a folder that holds generated stand-ins for the public sets.
local generate = require "tests.support.generate"
local messages = require "tests.support.messages"
local scratch = require "tests.support.scratch"

local checkout = scratch.run("pwd"):match("[^\n]+")

local function blocks_of(text, language)
  local blocks = {}
  for block in text:gmatch("\n```" .. language .. "\n(.-\n)```") do
    blocks[#blocks + 1] = block
  end
  return table.concat(blocks)
end

local function assert_runs(folder, command)
  local _, errors, status = scratch.run(("cd %s && %s"):format(scratch.quote(folder.root), command))
  assert(status == 0, command .. "\n" .. errors)
end

-- As GitHub makes them from headings.
local function has_anchor(text, anchor)
  for heading in ("\n" .. text):gmatch("\n#+ ([^\n]+)") do
    if heading:lower():gsub("[^%w _-]", ""):gsub(" ", "-") == anchor then
      return true
    end
  end
  return false
end

describe("the manual", function()
  for page in scratch.run("ls README.md docs/*.md"):gmatch("[^\n]+") do
    local text = scratch.read(page)

    it(page .. " has snippets that run, and links that lead somewhere", function()
      local folder = scratch.folder()
      generate.arff(folder, "emotions", generate.labelled(200, 8, 6))
      generate.arff(folder, "emotions-train", generate.labelled(200, 8, 6))
      generate.arff(folder, "emotions-test", generate.labelled(100, 8, 6, 2))
      folder:write("messages.csv", messages.csv(150))
      folder:write("page.lua", blocks_of(text, "lua"))
      assert_runs(folder, scratch.lua .. " page.lua")
      for words in ("\n" .. blocks_of(text, "sh")):gmatch("\npacile ([^\n#]+)") do
        assert_runs(folder, ("%s %s %s"):format(scratch.lua, scratch.quote(checkout .. "/bin/pacile"), words))
      end
      for file, anchor in text:gsub("\n```.-\n```", ""):gmatch("%]%(([^:#)]*)#?([^:)]*)%)") do
        local target = file == "" and text or scratch.read(page:match("^(.-)[^/]*$") .. file)
        assert(anchor == "" or has_anchor(target, anchor), ("no heading for %s#%s"):format(file, anchor))
      end
    end)
  end
end)

describe("the example of a user's learner and step", function()
  it("certifies, in under 60 lines", function()
    local output = scratch.run(scratch.lua .. " examples/nearest_neighbours.lua")
    assert.truthy(output:find("the model beats it.*\ninside\n$"))
    assert.is_true(select(2, scratch.read("examples/nearest_neighbours.lua"):gsub("\n", "")) < 60)
  end)
end)

describe("the demonstration", function()
  it("shows a certificate just above the true risk", function()
    local output = scratch.run(scratch.lua .. " examples/demo.lua")
    local bound, risk = tonumber(output:match("at most ([%d.]+),")), tonumber(output:match("is ([%d.]+)%.\n$"))
    assert.is_true(risk < bound and bound < risk + 0.02)
  end)
end)
