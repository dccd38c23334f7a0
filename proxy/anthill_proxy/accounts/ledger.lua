-- Runs a batch of ledger steps atomically, and returns a result for each. ARGV: the lease time in seconds, then the
-- steps as JSON. Every step is idempotent. An account stores the totals reserved in it, so no step scans other calls.
local LEASES, DEADLINES = 'anthill:leases', 'anthill:leases:deadlines'
local KEPT_SECONDS = 86400
-- An agent makes no call until its last step is in the log, so only the calls of its open step can be repeated.
local KEPT_REPLIES = 4
local now = tonumber(redis.call('TIME')[1])
local deadline = now + ARGV[1]
local steps = {}

local function spend_key(account) return 'anthill:spend:' .. account end
local function lapsed_key(call) return 'anthill:lapsed:' .. call end

local function add(key, field, amount)
  if amount ~= 0 then redis.call('HINCRBY', key, field, string.format('%d', amount)) end
end

-- `cost.nano` is false where the price is unknown. A `sign` of -1 takes the charge back.
local function charge(lease, cost, sign)
  if cost.tokens == 0 and (cost.nano or 0) == 0 then return end
  local function enter(key, line)
    add(key, line .. 'tokens', sign * cost.tokens)
    add(key, line .. 'model_calls', sign)
    add(key, line .. 'nano_usd', sign * (cost.nano or 0))
    if cost.estimated then add(key, line .. 'estimated_tokens', sign * cost.tokens) end
    if not cost.nano then add(key, line .. 'unpriced_tokens', sign * cost.tokens) end
  end
  for _, account in ipairs(lease.accounts) do enter(spend_key(account.name), '') end
  for owner, line in pairs(lease.lines) do enter('anthill:costs:' .. owner, line) end
end

local function hold(lease, sign)
  for _, account in ipairs(lease.accounts) do
    local key = spend_key(account.name)
    add(key, 'held_tokens', sign * lease.worst.tokens)
    add(key, 'held_nano_usd', sign * (lease.worst.nano or 0))
    add(key, 'held_calls', sign)
  end
end

local function release(call)
  local packed = redis.call('HGET', LEASES, call)
  if not packed then return nil end
  local lease = cmsgpack.unpack(packed)
  hold(lease, -1)
  redis.call('HDEL', LEASES, call)
  redis.call('ZREM', DEADLINES, call)
  return lease
end

-- A lease that nobody renews belonged to a proxy that died. What its call cost is unknown, so all of it is charged.
local function expire()
  for _, call in ipairs(redis.call('ZRANGEBYSCORE', DEADLINES, '-inf', now, 'LIMIT', 0, 256)) do
    local lease = release(call)
    charge(lease, lease.worst, 1)
    redis.call('SET', lapsed_key(call), cmsgpack.pack(lease), 'EX', KEPT_SECONDS)
  end
end

-- The longest reply that fits in `room`, if the prompt costs `first` and each reply token costs `each`.
local function longest(room, first, each)
  if first + each == 0 then return math.huge end
  if room < first then return -1 end
  return each == 0 and math.huge or math.floor((room - first) / each)
end

-- Returns {'held', the reply's length}; {'wait', the account's index} while other calls' reservations fill that
-- account; or {'tokens' or 'nano', the account's index} if that cap is used up.
function steps.reserve(ask)
  local again = redis.call('HGET', LEASES, ask.call)
  if again then return {'held', cmsgpack.unpack(again).reply} end
  local reply, free = ask.most, {}
  for place, account in ipairs(ask.accounts) do
    free[place] = math.huge
    if account.tokens or account.nano then
      local sums = redis.call('HMGET', spend_key(account.name), 'tokens', 'held_tokens', 'nano_usd', 'held_nano_usd')
      for at, unit in ipairs({'tokens', 'nano'}) do
        if account[unit] then
          local left, first, each = account[unit] - (sums[2 * at - 1] or 0), unpack(ask[unit])
          reply = math.min(reply, longest(left, first, each))
          if reply < ask.least then return {unit, place} end
          free[place] = math.min(free[place], longest(left - (sums[2 * at] or 0), first, each))
        end
      end
    end
  end
  for place, length in ipairs(free) do
    if length < reply then return {'wait', place} end
  end
  local worst = {
    tokens = ask.tokens[1] + reply * ask.tokens[2],
    nano = ask.nano and ask.nano[1] + reply * ask.nano[2],
    estimated = true,
  }
  local lease = {accounts = ask.accounts, lines = ask.lines, reply = reply, worst = worst}
  hold(lease, 1)
  redis.call('HSET', LEASES, ask.call, cmsgpack.pack(lease))
  redis.call('ZADD', DEADLINES, deadline, ask.call)
  return {'held', reply}
end

local function advance(conversation, reply_key)
  redis.call('SET', conversation.prompt_key, conversation.prompt, 'EX', KEPT_SECONDS)
  redis.call('LREM', conversation.replies_key, 0, reply_key)
  if redis.call('RPUSH', conversation.replies_key, reply_key) > KEPT_REPLIES then
    redis.call('DEL', redis.call('LPOP', conversation.replies_key))
  end
  redis.call('EXPIRE', conversation.replies_key, KEPT_SECONDS)
end

function steps.settle(cost)
  local lease = release(cost.call)
  if not lease then -- the lease expired but its proxy lives, so the true cost replaces the worst case
    local packed = redis.call('GET', lapsed_key(cost.call))
    if packed then
      lease = cmsgpack.unpack(packed)
      charge(lease, lease.worst, -1)
      redis.call('DEL', lapsed_key(cost.call))
    end
  end
  if lease then charge(lease, cost, 1) end
  if cost.reply then redis.call('SET', cost.reply_key, cost.reply, 'EX', KEPT_SECONDS) end
  if cost.conversation then advance(cost.conversation, cost.reply_key) end
end

function steps.renew(held)
  for _, call in ipairs(held.calls) do redis.call('ZADD', DEADLINES, 'XX', deadline, call) end
end

function steps.read(wanted)
  return redis.call('HGETALL', wanted.key)
end

local answers, expired = {}, false
for at = 2, #ARGV do
  local step = cjson.decode(ARGV[at])
  if not expired and (step.step == 'reserve' or step.step == 'read') then
    expired = true
    expire()
  end
  answers[at - 1] = steps[step.step](step) or 0
end
return answers
