local expect = require "tests.support.expect"
local gzip = require "tests.support.gzip"
local pacile = require "pacile"
local parsed = require "tests.support.parsed"
local scratch = require "tests.support.scratch"
local shell = require "tests.command.shell"

local parse, refuses = parsed.text, parsed.refuses

describe("a file's encoding", function()
  local CYRILLIC = "tests/fixtures/cases/cyrillic_1251.csv"

  it("is the option's", function()
    local data = assert(pacile.data.read(CYRILLIC, { target = "answer", encoding = "CP1251" }))
    assert.same({ { "да", "нет" }, {} }, { data.class_names, data.warnings })
    -- The last byte is also a bar.
    assert.same({ "中", "東" }, parse("v|y\n1|\xD6\xD0\n2|\x96\x7C\n", { target = "y", encoding = "GBK" }).class_names)
    assert.same({ "é" }, parse(parsed.utf16("t\né", ">"), { text = "t", encoding = "UTF-16BE" }).texts)
    -- iconv holds the last letter back, in case an accent follows.
    assert.same({ "\u{5D0}" }, parse("t\n\xE0", { text = "t", encoding = "CP1255" }).texts)
  end)

  it("is that of a byte-order mark, whatever the option says", function()
    local utf32 = ("<I4I4I4I4"):pack(0xFEFF, 0x74, 10, 0xE9)
    for _, text in ipairs { "\u{FEFF}t\né", parsed.utf16("\u{FEFF}t\né", "<"), utf32 } do
      assert.same({ "é" }, parse(text, { text = "t", encoding = "CP1251" }).texts)
    end
  end)

  it("is otherwise UTF-8, and other bytes are refused with their line and the option", function()
    expect.fails('line 2: there are bytes that are not UTF-8; set encoding, such as to "CP1252"',
      pacile.data.read(CYRILLIC, { target = "answer" }))
    for _, wrong in ipairs { "\xE9", "\x80", "\xC0\x80", "\xE2\x82", "\xED\xA0\x80", "\xF4\x90\x80\x80" } do
      refuses("line 3: there are bytes that are not UTF-8", "a,b\n1,2\n3," .. wrong, { ignore = "b" })
    end
    refuses('line 1: there is a zero byte', parsed.utf16("a,b\n1,2\n", "<"))
    refuses("line 2: there are bytes that are not UTF-16LE", parsed.utf16("\u{FEFF}a\n", "<") .. "\0\xD8b\0")
  end)

  it("is not taken from `like`, which the refusal recalls", function()
    local data = assert(pacile.data.read(CYRILLIC, { target = "answer", encoding = "CP1251" }))
    assert.same({ 2 }, parse("size,answer\n1,нет\n", { like = data }).y:column(1))
    expect.fails('set encoding, which was "CP1251" in training', pacile.data.read(CYRILLIC, { like = data }))
  end)

  it("is not upset by where chunks end", function()
    for padding = 0, 1 do
      local text = "v,y\n" .. ("1"):rep(padding) .. ("1," .. ("\xD6\xD0"):rep(50) .. "\n"):rep(1400)
      assert.same({ ("中"):rep(50) }, parse(text, { target = "y", encoding = "GBK" }).class_names)
    end
    for before = 65530, 65537 do
      local start = "t\n" .. ("a"):rep(before - 2)
      assert.equal("😀b", parse(start .. "😀b\n", { text = "t" }).texts[1]:sub(-5))
      refuses("line 2: there are bytes", start .. "\xF0\x9F\x98b\n", { text = "t" })
    end
  end)

  it("refuses bytes and names that are wrong", function()
    refuses("line 3: there are bytes that are not UTF-8", "a\nb\n\xFF\n", { encoding = "UTF-8" })
    refuses("not GBK", "a\nb\xD6", { encoding = "GBK" })
    for _, name in ipairs { "klingon", "", "CP1251//IGNORE" } do
      expect.raises("iconv -l", pacile.data.parse, "a\n1\n", { encoding = name })
    end
  end)
end)

describe("gzip", function()
  local rng, lines = pacile.rng(1), { "v,c,y" }
  for row = 1, 20000 do
    local value = rng:normal()
    lines[row + 1] = ("%.6f,é%d,%s"):format(value, row % 3, value + rng:normal() > 0 and "up" or "down")
  end
  local text, folder, options = table.concat(lines, "\r\n"), shell(), { target = "y" }
  local packed, content = gzip.packed(text), parsed.content(parse(text, options))
  local plain_path, packed_path = folder:write("rows.csv", text), folder:write("rows.csv.gz", packed)

  it("is read as the file inside it, whole or in batches", function()
    assert.same(content, parsed.content(assert(pacile.data.read(packed_path, options))))
    local batches = {}
    for batch in assert(pacile.data.batches(packed_path, { target = "y", rows = 3000 })) do
      batches[#batches + 1] = batch
    end
    assert.same({ 7, content }, { #batches, parsed.content(pacile.data.concat(batches)) })
  end)

  it("leaves the format to the extension before it, and finds Mulan's file", function()
    for _, name in ipairs { "meka_stale.arff", "base_train.svm", "multiword.conllu", "r_table.txt" } do
      local path = folder:write(name .. ".gz", gzip.packed(scratch.read("tests/fixtures/cases/" .. name)))
      folder:write("meka_stale.xml", scratch.read("tests/fixtures/cases/meka_stale.xml"))
      local plain, unpacked = parsed.case(name), assert(pacile.data.read(path))
      assert.same({ plain.feature_names, plain.label_names, plain.tokens, plain:size() },
        { unpacked.feature_names, unpacked.label_names, unpacked.tokens, unpacked:size() })
    end
  end)

  it("may have several members, cut anywhere, and zeros after them", function()
    local cut = text:find("é", 100000, true)
    local members = gzip.packed(text:sub(1, 1)) .. gzip.stored "" .. gzip.packed(text:sub(2, cut))
      .. gzip.packed(text:sub(cut + 1))
    assert.same(content, parsed.content(parse(members .. ("\0"):rep(512), options)))
  end)

  it("may hold another encoding", function()
    assert.same(content, parsed.content(parse(gzip.packed(parsed.utf16("\u{FEFF}" .. text, "<")), options)))
    assert.same({ "é" }, parse(gzip.stored "t\n\xE9", { text = "t", encoding = "CP1252" }).texts)
  end)

  it("is an error if it is cut or damaged", function()
    local small = gzip.packed "a,b\n1,2\n3,4\n"
    for length = 2, #small - 1 do
      refuses("the gzip file is damaged: it ends too early", small:sub(1, length))
    end
    refuses("it ends too early", packed:sub(1, #packed // 2))
    refuses("it ends too early", packed .. small:sub(1, 1))
    refuses("the gzip file is damaged", packed .. "1,é1,up\n")
    refuses("the gzip file is damaged", (gzip.stored("a,b\n1,2\n"):gsub("1,2", "1,3")))
    refuses("gzip twice", gzip.packed(small))
  end)

  it("is refused soon after it passes the limit on expansion", function()
    local taken = 0
    local bomb = gzip.packed "a\n" .. gzip.packed((("1"):rep(99) .. "\n"):rep(10000)):rep(1000)
    refuses("unpacks to more than 250 times its size", bomb, { progress = function(report) taken = report.done end })
    assert.is_true(taken > 0 and taken < #bomb / 5)
  end)

  it("gives a stream the same certificate, and a pipe the same predictions", function()
    local certify = "PACILE certify %s --target y --stream --kernel linear --json --output model.json"
    local plain, unpacked = folder.run(certify:format(plain_path)), folder.run(certify:format(packed_path))
    expect.contains(plain, '"bound"')
    assert.equal(plain, unpacked)
    local predicted = folder.run "PACILE predict model.json rows.csv"
    assert.equal(20001, select(2, predicted:gsub("\n", "")))
    assert.equal(predicted, (folder.run "cat rows.csv.gz | PACILE predict model.json -"))
    local _, errors, status = folder.run "head -c 50000 rows.csv.gz | PACILE predict model.json -"
    assert.equal(1, status)
    expect.contains(errors, "it ends too early")
  end)
end)
