-- luacheck: read globals ks
-- Code, which uses every name that a policy file can see.
assert(error and next and pairs and select and tonumber and tostring and type and unpack)

local rules = {}
for _, name in ipairs({ "SEED" }) do
    table.insert(rules, {
        name = string.lower(name),
        when = function(diagnosis, circumstances)
            return diagnosis.pod == "seed-a"
                and math.min(circumstances.age, circumstances.attempt) > 1
        end,
        action = "retry",
    })
end

return {
    rules,
    ks.policy({ { cause = "Suspended", action = "accept" } }),
    require("kubestatus").policy.fail_fast,
}
