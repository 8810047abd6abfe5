local core = require("kubestatus.core")
local json = require("kubestatus.util.json")

local PIECES = { "plain text ", "a", " ", "~", "\t", "\r", "\0", "\27", "\31", "\127", '"', "\\" }
for _, piece in ipairs({ "[", "é", "\226\128\174", "\255", "日本" }) do
    PIECES[#PIECES + 1] = piece
end

-- A piece by itself is too short, or too plain, to be escaped eight bytes at a time.
local function random_text(convert)
    local text, converted = "", ""
    for _ = 1, math.random(0, 20) do
        local piece = PIECES[math.random(#PIECES)]
        text, converted = text .. piece, converted .. convert(piece)
    end
    return text, converted
end

describe("escaping", function()
    before_each(function()
        math.randomseed(7)
    end)

    it("is the same wherever in a JSON string a character is", function()
        for _ = 1, 2000 do
            local text, expected = random_text(function(piece)
                return json.encode({ piece }):sub(3, -3)
            end)
            assert.equal('["' .. expected .. '"]', json.encode({ text }))
        end
    end)

    it("makes a log's lines printable, with spaces for tabs", function()
        local function shown(piece)
            return piece == "\t" and "    " or core.printable(piece)
        end
        for _ = 1, 1000 do
            local lines, expected = {}, {}
            for index = 1, math.random(4) do
                lines[index], expected[index] = random_text(shown)
            end
            assert.equal("> " .. table.concat(expected, "\n> "), core.log_text(lines, "> "))
        end
    end)

    it("breaks up a CI runner's command at any place in a log's line", function()
        for size = 0, 20 do
            local start = ("x"):rep(size)
            local text = core.log_text({ start .. "##[error] and more" }, "")
            assert.equal(start .. "##\\u005berror] and more", text)
        end
    end)
end)
