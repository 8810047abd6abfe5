-- Reads a story: what was so at a time, and what the client was shown of it.
local M = {}

local ENDED = { Complete = true, Succeeded = true, Failed = true, OOM = true }

function M.has_ended(step)
    return ENDED[step.state] == true
end

---The step that a life had reached.
function M.step_at(life, time)
    for index = #life, 1, -1 do
        if life[index].version and life[index].time <= time then return life[index] end
    end
end

---Whether the client has read any step of a life, or any in this state.
function M.was_shown(story, life, state)
    for _, step in ipairs(life) do
        local is_wanted = step.version and step.state == (state or step.state)
        if is_wanted and story.world.shown[step.version] then return true end
    end
    return false
end

---The lives whose first step has these fields, oldest first among namesakes.
function M.lives(story, fields)
    local found = {}
    for _, life in ipairs(story.lives) do
        local matches = true
        for key, value in pairs(fields) do
            matches = matches and life[1][key] == value
        end
        found[#found + 1] = matches and life or nil
    end
    return found
end

---What a name meant at a time: the newest object that the client could know of, except that one
---which it was shown gives way only if gives_way(its last step).
function M.meant(story, plural, name, time, gives_way)
    local meant, meant_life
    for _, life in ipairs(M.lives(story, { plural = plural, name = name })) do
        local step = M.step_at(life, time)
        if step and (not step.is_deleted or M.was_shown(story, life)) then
            if meant and not gives_way(meant) then break end
            meant, meant_life = step, life
        end
    end
    return meant, meant_life
end

---The times that stand for every state of the story from then until now.
function M.moments(story, from)
    local moments = { from }
    for _, time in ipairs(story.world.times) do
        moments[#moments + 1] = time > from and time or nil
    end
    return moments
end

return M
