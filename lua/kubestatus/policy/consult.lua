---Runs a function of C that asks a policy. A rule's `when` may yield, so C cannot call it: it
---returns the call to make, and is run again with the answer.

---@generic T
---@param work fun(answers: table<integer, boolean>, ...): T, ...
---@return T
return function(work, ...)
    local answers = {}
    while true do
        local result, key, when, diagnosis, circumstances = work(answers, ...)
        if result then return result end
        answers[key] = when(diagnosis, circumstances) and true or false
    end
end
