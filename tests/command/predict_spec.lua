local expect = require "tests.support.expect"
local json = require "tests.support.json"
local messages = require "tests.support.messages"
local pacile = require "pacile"
local scratch = require "tests.support.scratch"
local shell = require "tests.command.shell"

describe("predict", function()
  local folder = shell()

  setup(function()
    local lines = { "size,colour,kind" }
    for row = 1, 60 do
      lines[row + 1] = row % 3 == 0 and ("%d.5,red,big"):format(90 + row % 7) or ("%d.5,blue,small"):format(row % 7)
    end
    folder:write("train.csv", table.concat(lines, "\n"))
    folder.succeed("PACILE certify train.csv --target kind --kernel linear --output model.json")
  end)

  it("gives a line for each row, also an empty one, and copies chosen columns", function()
    folder:write("new.csv", 'id,size,colour\n007,95,red\n,,\n"a,b",1,blue\n')
    local blank = assert(pacile.load(folder:path("model.json"))):answer { size = pacile.data.missing }
    for _, file in ipairs { "PACILE predict model.json new.csv", "cat new.csv | PACILE predict model.json -" } do
      assert.equal(('id,kind\n007,big\n,%s\n"a,b",small\n'):format(blank), folder.succeed(file .. " --copy id"))
    end
    expect.contains(select(2, folder.run("PACILE predict model.json new.csv --copy di")), '"di"')
  end)

  it("does not read the answers, and keeps a copy of them apart from its own", function()
    folder:write("odd.csv", "size,colour,kind\n95,red,big.\n1,blue,\n")
    assert.same({ "kind\nbig\nsmall\n", "", 0 }, { folder.run("PACILE predict model.json odd.csv") })
    assert.equal('{"input_kind":"big.","kind":"big"}\n{"input_kind":"","kind":"small"}\n',
      folder.succeed("PACILE predict model.json odd.csv --json --copy kind"))
  end)

  it("loses no row to a quote, a #, or a text that is too long", function()
    folder:write("texts.tsv", "msg\tkind\n" .. ("love it so\t+ve\nhate it so\t-ve\n"):rep(20))
    folder.succeed("PACILE certify texts.tsv --target kind --text msg --output texts.json")
    for text, fragment in pairs {
      [scratch.read("tests/fixtures/cases/quote_joins_rows.tsv")] = "a quote spans lines 2 to 4",
      ["msg\tid\nlove it\t1\n#1 fan\nhate it\t3\n"] = "line 3",
      ["msg\tid\nlove\t1\n" .. ("a "):rep(1 << 20) .. "\t2\n"] = 'line 3, column 1 ("msg"): the text is longer',
    } do
      folder:write("rows.tsv", text)
      local _, errors, status = folder.run("PACILE predict texts.json rows.tsv")
      assert.equal(1, status)
      expect.contains(errors, fragment)
    end
  end)

  it("writes classes and sets that read back", function()
    folder:write("signs.csv", "size,kind\n" .. ("1,+ve\n2,+ve\n8,a|b\n9,a|b\n"):rep(24))
    folder.succeed("PACILE certify signs.csv --target kind --output signs.json")
    local written = folder.succeed("PACILE predict signs.json signs.csv --copy size")
    expect.contains(written, "1,'+ve")
    folder:write("back.csv", written)
    assert.equal(0, json.decode(folder.succeed("PACILE evaluate signs.json back.csv --json")).risk)
    folder.succeed("PACILE certify signs.csv --target kind --goal coverage=0.8 --output sets.json")
    written = folder.succeed("PACILE predict sets.json signs.csv --copy size")
    assert.same({ "+ve", "a|b" }, assert(pacile.data.parse(written, { tags = 2 })).label_names)
  end)

  it("says when the goal was not met", function()
    folder.run("PACILE certify train.csv --target kind --goal recall=0.999 --output unmet.json")
    expect.contains(select(2, folder.run("PACILE predict unmet.json train.csv")), "the goal of 0.999 was not met")
  end)

  it("refuses to append to its own input", function()
    folder:write("own.csv", "size,colour\n95,red\n")
    local output, errors = folder.run("PACILE predict model.json own.csv >> own.csv; cat own.csv")
    assert.equal("size,colour\n95,red\n", output)
    expect.contains(errors, "the output is the input")
  end)

  it("samples among the stages of a progressive model", function()
    folder.succeed("PACILE certify train.csv --target kind --method progressive --kernel linear --output stages.json")
    folder:write("clear.csv", "size,colour\n95,red\n1,blue\n")
    assert.same({ "kind\nbig\nsmall\n", "", 0 }, { folder.run("PACILE predict stages.json clear.csv --sample") })
  end)

  it("answers each line before the next is written", function()
    folder:write("talk.sh", [[
      exec 3> questions 4< answers
      echo size,colour >&3
      echo 95,red >&3; read -r header <&4; read -r first <&4
      printf 1,b >&3; sleep 0.05; echo lue >&3; read -r second <&4
      echo "$header $first $second"]])
    assert.equal("kind big small\n", folder.succeed(
      "mkfifo questions answers; PACILE predict model.json - < questions > answers & timeout 60 sh talk.sh"))
  end)

  it("samples the same from a pipe, however the lines arrive", function()
    folder.succeed("PACILE certify train.csv --target kind --method pac_bayes --output gibbs.json")
    local half, sample = "yes 40,green | head -n 50", " | PACILE predict gibbs.json - --sample --seed 3"
    local at_once = folder.succeed(("(echo size,colour; %s; %s)"):format(half, half) .. sample)
    assert.equal(at_once, folder.succeed(("(echo size,colour; %s; sleep 0.3; %s)"):format(half, half) .. sample))
    assert.truthy(at_once:find("big") and at_once:find("small"))
  end)

  it("gives quantities as the library does, and evaluate gives their errors", function()
    folder.succeed("PACILE certify train.csv --quantity size --kernel linear --output size.json")
    folder:write("sizes.csv", "size,colour,kind\n100,red,big\n0,blue,small\n")
    local model = assert(pacile.load(folder:path("size.json")))
    local big, small = model:answer { colour = "red", kind = "big" }, model:answer { colour = "blue", kind = "small" }
    local written = assert(pacile.data.parse(folder.succeed("PACILE predict size.json sizes.csv")))
    expect.close({ { big }, { small } }, written.x)
    local errors = json.decode(folder.succeed("PACILE evaluate size.json sizes.csv --json")).quantities[1]
    expect.close((100 - big + small) / 2, errors.mean_absolute_error)
    expect.close((big - 100 + small) / 2, errors.mean_error)
  end)

  it("takes a text on each line, and describe shows the model's words", function()
    folder:write("messages.csv", messages.csv(150))
    folder.succeed("PACILE certify messages.csv --target topic --output text.json")
    local summary = json.decode(folder.succeed("PACILE describe text.json --json"))
    local words, names = {}, {}
    for index, entry in ipairs(summary.words) do
      words[index], names[index] = entry.words[1].word, entry.name
    end
    folder:write("words.txt", table.concat(words, "\n"))
    assert.equal("topic\n" .. table.concat(names, "\n") .. "\n", folder.succeed("PACILE predict text.json words.txt"))
    assert.truthy(folder.succeed("PACILE describe text.json"):find(names[2] .. " +" .. words[2] .. ", "))
  end)
end)
