local commands = require "tests.support.commands"
local expect = require "tests.support.expect"
local pacile = require "pacile"
local scratch = require "tests.support.scratch"

local function parse(text, options)
  return assert(pacile.data.parse(text, options))
end

local function case(name, options)
  return assert(pacile.data.read("tests/fixtures/cases/" .. name, options))
end

local function word_line(id, form, tag)
  return ("%s\t%s\t_\t%s\t_\t_\t0\troot\t_\t_\n"):format(id, form, tag)
end

local CHUNKS = "He PRP B-NP\nran VBD B-VP\n\n# # B-NP\n1 CD I-NP\n"

describe("a CoNLL file", function()
  it("has no token for -DOCSTART-", function()
    local data = case "docstart.conll"
    assert.same({ { "Boats", "leave", "Oslo" }, { "Rain", "in", "Lima" } }, data.tokens)
    assert.same({ { "O", "O", "B-LOC" }, { "O", "O", "B-LOC" } }, data.tags)
  end)

  it("is found from its content, has further columns, and may have # as a token", function()
    local data = parse(CHUNKS)
    assert.same({ { "He", "ran", columns = { { "PRP", "VBD" } } }, { "#", "1", columns = { { "#", "CD" } } } },
      data.tokens)
    assert.same({ { "NOUN", "VERB" }, { "DET", "NOUN" } }, parse("Cats NOUN\nnap VERB\n\nA DET\ndog NOUN\n\n").tags)
    assert.same({ { "#", "#tag" } }, parse("# O\n#tag B-x\n", { format = "conll" }).tokens)
  end)

  it("is not seen in a table, even one with empty lines", function()
    for _, text in ipairs { "a 1 x\nb 2 y\n\nc 3 x\nd 4 y\n\n", "sky play\nsun yes\n\nrain no\nsun no\n",
      "a,b\tc\nd,e\tf\n\ng,h\tc\nd,e\tf\n\n" } do
      assert.is_nil(parse(text).tokens)
    end
  end)

  it("takes comments, CRLF, empty lines of tabs, and tokens with spaces between tabs", function()
    local data = parse("# id = 1\r\n# a note here\r\nNew York\tB-x\r\nnow O \r\n\t\r\n\r\nNA\tO\t\r\n",
      { format = "conll" })
    assert.same({ { "New York", "now" }, { "NA" } }, data.tokens)
    assert.same({ { "B-x", "O" }, { "O" } }, data.tags)
  end)

  it("takes target, ignore, groups and a header", function()
    local data = parse(CHUNKS, { target = 2, ignore = -1 })
    assert.same({ { "He", "ran" }, { "PRP", "VBD" } }, { data.tokens[1], data.tags[1] })
    data = parse("word tag who\na O ann\nb O ann\n\nc O bob\n",
      { format = "conll", header = true, target = "tag", groups = "who" })
    assert.same({ { { "a", "b" }, { "c" } }, { "ann", "bob" } }, { data.tokens, data.groups })
  end)

  it("is read like another, with or without its tags", function()
    local like = parse(CHUNKS, { target = 2, ignore = 3 })
    assert.same(like.tags, parse(CHUNKS, { like = like }).tags)
    for _, text in ipairs { "He B-NP\nran B-VP\n", "He\nran\n" } do
      local data = parse(text, { like = like })
      assert.same({ { { "He", "ran" } } }, { data.tokens, data.tags })
    end
    expect.fails("each token has 1 columns of text and 0 of numbers, but should have 2",
      pacile.data.parse("He\n", { like = parse(CHUNKS) }))
    assert.same({ "Vamos", "a", "el", "mar" }, case("multiword.conllu", { like = like }).tokens[1])
  end)

  it("names the file and the line of a fault", function()
    local function refuses(fragment, text, options)
      options.name = options.name or "bad.conll"
      expect.fails(options.name .. fragment, pacile.data.parse(text, options))
    end
    refuses(", line 4: there is 1 column here, but the first token has 2", "a O\n\nb O\nc\n", {})
    refuses(", line 2: there are 3 columns here", "a O\nNew York B-x\n", {})
    refuses(", line 2, column 2: the tag is missing", "a\tO\tx\nb\t\ty\n", { target = 2 })
    refuses(", line 2, column 2: the group changes", "a 1 O\nb 2 O\n", { groups = 2 })
    refuses(": there are no tokens", "\n# id = 1\n\n", {})
    refuses(': "labels" does not go with sequences', CHUNKS, { labels = 1 })
    refuses(", line 2: the ID is \"1\", but word 2 comes next", word_line(1, "a", "X"):rep(2), { name = "a.conllu" })
    refuses(", line 1: there are 2 columns here, but CoNLL-U has 10", "1\ta\n", { name = "a.conllu" })
    refuses(', line 2, column 4 ("UPOS"): the tag is missing', word_line(1, "a", "X") .. word_line(2, "b", "_"),
      { name = "a.conllu" })
  end)

  it("may number its tokens, and have placeholders after its tags", function()
    local plain, text = case "numbered_tokens.conll", scratch.read("tests/fixtures/cases/numbered_tokens.conll")
    assert.same({ { "in", "Tasafuburg", "in", "Benekoson" }, { "O", "B-LOC", "O", "B-PER" } },
      { plain.tokens[1], plain.tags[1] })
    local padded = text:gsub("(\tO)\n", "%1\t-\t-\n"):gsub("(\tB%-%u+)\n", "%1\t-\tann\n")
    for _, data in ipairs { parse(text), parse(padded), parse(padded, { name = "a.iob2" }),
      parse(padded, { like = plain }) } do
      assert.same({ plain.tokens, plain.tags }, { data.tokens, data.tags })
    end
  end)

  it("never has a column of one value taken for its tags", function()
    local text = ("a NOUN x\nb VERB x\n\n"):rep(3)
    expect.fails('every token has "x" here', pacile.data.parse(text))
    assert.same({ "x", "x" }, parse(text, { target = 3 }).tags[1])
    assert.same({ "NOUN", "VERB" }, parse((text:gsub("x", "_"))).tags[1])
  end)

  it("may spell spans with a suffix", function()
    local report = pacile.metrics.spans({ { "PER-B", "PER-I", "LOC-B" } }, { { "PER-B", "PER-I", "O" } })
    assert.same({ 1, 2, "LOC", "PER" },
      { report.support, report.predicted, report.types[1].name, report.types[2].name })
  end)

  it("comes in batches of whole sequences", function()
    local path, parts = scratch.folder():write("a.txt", commands.conll(25, 1)), {}
    for batch in assert(pacile.data.batches(path, { rows = 10 })) do
      parts[#parts + 1] = batch
    end
    assert.same({ 3, 5 }, { #parts, parts[3]:size() })
    assert.same({ commands.lists(25, 1) }, { pacile.data.concat(parts).tokens, pacile.data.concat(parts).tags })
  end)
end)

describe("a CoNLL-U file", function()
  it("gives each word's form and UPOS, and no token for a range or an empty node", function()
    local text = scratch.read("tests/fixtures/cases/multiword.conllu"):gsub("\n3\t", "\n" .. word_line("2.1", "x", "_")
      .. "3\t")
    for _, data in ipairs { case "multiword.conllu", parse(text) } do
      assert.same({ { { "Vamos", "a", "el", "mar" } }, { { "VERB", "ADP", "DET", "NOUN" } } },
        { data.tokens, data.tags })
    end
  end)

  it("gives other columns by their names, and no tags if all are _", function()
    local data = case("multiword.conllu", { target = "deprel", keep = "upos" })
    assert.same({ { "root", "case", "det", "obl" }, { { "VERB", "ADP", "DET", "NOUN" } } },
      { data.tags[1], data.tokens[1].columns })
    assert.is_nil(parse(word_line(1, "a", "_"), { format = "conllu" }).tags)
    for _, target in ipairs { "xpos", "feats" } do
      assert.is_nil(parse(word_line(1, "a", "X"), { format = "conllu", target = target }).tags)
    end
  end)

  it("may have a token that is one space", function()
    assert.same({ { "Tea", " ", "costs", "10 000" } }, case("space_token.conllu").tokens)
    assert.same({ { "a", " " } }, parse("a\tO\n \tB-x\n", { format = "conll" }).tokens)
  end)

  it("may declare its own columns", function()
    local text = "# global.columns = ID FORM UPOS PARSEME:MWE\n1\tgive\tVERB\t1:VPC\n2\tup\tADP\t1\n"
    assert.same({ { { "give", "up" } }, { { "VERB", "ADP" } } }, { parse(text).tokens, parse(text).tags })
    assert.same({ { "1:VPC", "1" } }, parse(text, { target = "PARSEME:MWE" }).tags)
  end)
end)

describe("the option sequence", function()
  local TABLE = "line,size,word,kind,tag\n1,0.5,NA,a,O\n,,12,b,B-x\n2,3,\"a,b\",a,O\n2,4,d,a,O\n1,5,e,b,O\n,,,,\n"

  it("joins consecutive rows, takes words as they are, and numbers as numbers", function()
    local data = parse(TABLE, { sequence = "line" })
    assert.same({ { "O", "B-x" }, { "O", "O" }, { "O" } }, data.tags)
    assert.same({ "NA", "12", { { "a", "b" } } }, { data.tokens[1][1], data.tokens[1][2], data.tokens[1].columns })
    assert.same({ { 3 }, { 4 } }, data.tokens[2].numbers:to_table())
    assert.is_true(data.tokens[1].numbers:get(2, 1) ~= data.tokens[1].numbers:get(2, 1))
    expect.contains(data.warnings[1], "the last column is read as the tags")
    expect.contains(data.warnings[2], 'line 6, column 1 ("line"): "1" comes again')
  end)

  it("gives the same sequences in batches of any size", function()
    local path, whole = scratch.folder():write("a.csv", TABLE), parse(TABLE, { sequence = 1 })
    for rows = 1, 3 do
      local parts = {}
      for batch in assert(pacile.data.batches(path, { sequence = 1, rows = rows })) do
        parts[#parts + 1] = batch
      end
      assert.same({ whole.tags, whole.tokens[2] },
        { pacile.data.concat(parts).tags, pacile.data.concat(parts).tokens[2] })
    end
  end)

  it("finds the columns of another table by name, or by position without a header", function()
    local like = parse("s,a,b,tag\n1,1,2,x\n1,3,4,y\n", { sequence = "s" })
    for _, data in ipairs {
      parse("b,more,s,a\n2,z,7,1\n4,z,7,3\n", { like = like }),
      parse("7,1,2\n7,3,4\n", { like = like, sequence = 1, header = false }),
    } do
      assert.same({ like.tokens }, { data.tokens, data.tags })
    end
    local swapped = parse("s,b,a,tag\n1,2,1,x\n1,4,3,y\n", { sequence = "s" })
    assert.same(like.tokens[1], pacile.data.concat({ like, swapped }).tokens[2])
    expect.fails('the column "b" is not there', pacile.data.parse("s,a\n1,1\n", { like = like }))
  end)

  it("reads ARFF, and groups", function()
    local data = parse("@relation r\n@attribute s numeric\n@attribute who {ann,bob}\n@attribute w string\n"
      .. "@attribute t {x,y}\n@data\n1,ann,'a b',x\n1,ann,c,y\n2,bob,d,x\n", { sequence = "s", groups = "who" })
    assert.same({ { { "a b", "c" }, { "d" } }, { "ann", "bob" } }, { data.tokens, data.groups })
  end)

  it("refuses a missing tag, and a word among numbers", function()
    expect.fails('line 6, column 3 ("t"): the tag is missing',
      pacile.data.parse('s,w,t\n1,"a\nb",x\n\n1,c,x\n1,b,\n', { sequence = "s" }))
    expect.fails('line 30002, column 2 ("g"): the group changes',
      pacile.data.parse("s,g,w,t\n" .. ("1,u,a,x\n"):rep(30000) .. "1,v,a,x\n", { sequence = "s", groups = "g" }))
    expect.fails('line 7, column 1 ("s"): a sequence starts', pacile.data.parse("@relation r\n@attribute s string\n"
      .. "@attribute w string\n@attribute t {x,y}\n@data\n% none\n{1 a,2 y}\n", { sequence = "s" }))
    expect.fails("line 302", pacile.data.parse("s,n,t\n" .. ("1,2,x\n"):rep(300) .. "1,b,x\n", { sequence = "s" }))
  end)
end)

describe("the first line of CoNLL", function()
  local BODY = ("a B-x\nb I-x\nc O\n\n"):rep(3)

  it("gets a warning if it looks like a header or a title", function()
    for _, first in ipairs { "word tag\n", "Export 2024\n\n" } do
      expect.contains(parse(first .. BODY, { format = "conll" }).warnings[1], "line 1: no other token has the tag")
    end
  end)

  it("gets none as a token, as a declared header, or where rare tags are common", function()
    assert.same({}, parse(BODY).warnings)
    assert.same({}, parse("word tag\n" .. BODY, { format = "conll", header = true }).warnings)
    assert.same({}, parse("a x\nb y\nc z\n\nd z\n", { format = "conll" }).warnings)
  end)
end)

describe("data.new with tokens", function()
  it("copies the lists", function()
    local tokens, tags = { { "a", "b" } }, { { "x", "y" } }
    local data = pacile.data.new { tokens = tokens, tags = tags }
    tokens[1][1], tags[1][1] = "changed", "changed"
    assert.same({ { { "a", "b" } }, { { "x", "y" } } }, { data.tokens, data.y })
  end)

  it("says what is wrong, and where", function()
    for fragment, fields in pairs {
      ["tags[2] has 1 entries for 2 tokens"] = { tokens = { { "a" }, { "b", "c" } }, tags = { { "x" }, { "y" } } },
      ["tokens[1] must be a list of strings"] = { tokens = { "a b" } },
      ["tokens[1][2] must be a string, not 5"] = { tokens = { { "a", 5 } } },
      ["tokens[2] is empty"] = { tokens = { { "a" }, {} } },
      ["tokens[2] has words with 1 further column"] = { tokens = { { "a" }, { "b", columns = { { "c" } } } } },
      ["numbers has 2 rows for 1 tokens"] = { tokens = { { "a", numbers = { { 1 }, { 2 } } } } },
      ["a list for each of the 1 sequences"] = { tokens = { { "a" } }, tags = {} },
      ["x does not go with tokens"] = { tokens = { { "a" } }, x = { { 1 } } },
    } do
      expect.raises(fragment, pacile.data.new, fields)
    end
  end)
end)
