-- luacheck: read globals obj
return { status = obj.status.health, message = obj.status.note }
