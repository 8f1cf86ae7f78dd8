-- A cloud of stars under its own gravity, with each star a struct on the device.
-- Usage: lua5.4 examples/nbody.lua [bodies] [steps]
local cl = require "opencl"

local count = math.tointeger(tonumber(arg[1] or 2048))
local steps = math.tointeger(tonumber(arg[2] or 200))
if not (count and steps and count > 1 and steps > 0) then
  io.stderr:write "usage: nbody.lua [bodies, at least 2] [steps, at least 1]\n"
  os.exit(2)
end

local Body = cl.struct("Body", {{"position", "float3"}, {"velocity", "float3"}, {"mass", "float"}})

local kernels = cl.program([[
  kernel void drift(global Body *bodies, float dt) {
    global Body *me = bodies + get_global_id(0);
    me->position += dt * me->velocity;
  }

  kernel void kick(global Body *bodies, int count, float dt) {
    global Body *me = bodies + get_global_id(0);
    float3 pull = 0;
    for (int i = 0; i < count; i++) {
      float3 away = bodies[i].position - me->position;
      float inverse = rsqrt(dot(away, away) + SOFTENING);
      pull += bodies[i].mass * inverse * inverse * inverse * away;
    }
    me->velocity += dt * pull;
  }

  kernel void energy(global const Body *bodies, int count, global float2 *out) {
    int me = get_global_id(0);
    float potential = 0;
    for (int i = 0; i < count; i++) {
      float3 away = bodies[i].position - bodies[me].position;
      if (i != me) potential -= bodies[i].mass * rsqrt(dot(away, away) + SOFTENING);
    }
    float3 velocity = bodies[me].velocity;
    out[me] = 0.5f * bodies[me].mass * (float2)(dot(velocity, velocity), potential);
  }]], {types = {Body}, defines = {SOFTENING = "0.01f"}}).kernels

math.randomseed(1)
local stars = {}
for i = 1, count do
  local x, y, z = 2 * math.random() - 1, 2 * math.random() - 1, 0.2 * math.random() - 0.1
  stars[i] = {position = {x, y, z}, velocity = {-0.3 * y, 0.3 * x, 0}, mass = 1 / count}
end
local bodies, energies = cl.buffer(Body, stars), cl.buffer("float2", count)

local function report(step)
  kernels.energy(count, bodies, count, energies)
  local kinetic, potential = 0, 0
  for _, pair in ipairs(energies:read()) do
    kinetic, potential = kinetic + pair[1], potential + pair[2]
  end
  print(("step %5d  kinetic %8.5f  potential %8.5f  total %8.5f"):format(
    step, kinetic, potential, kinetic + potential))
end

-- Leapfrog steps, which keep the total energy nearly constant.
local dt = 0.005
report(0)
for step = 1, steps do
  kernels.drift(count, bodies, dt / 2)
  kernels.kick(count, bodies, count, dt)
  kernels.drift(count, bodies, dt / 2)
  if step % 50 == 0 or step == steps then report(step) end
end
