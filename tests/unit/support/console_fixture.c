#include "tests/unit/support/console_fixture.h"

#include "engine/base/clock.h"
#include "engine/base/utf8.h"

static const Registry NO_BACKENDS = {0};

int console_fixture_setup(void **state)
{
    assert_int_equal(fixture_setup(state), 0);
    Fixture *base = *state;
    ConsoleFixture *fixture = ARENA_NEW(base->arena, ConsoleFixture);
    *fixture = (ConsoleFixture){.base = base, .arena = base->arena, .width = 80, .height = 24};
    fixture->engine.arena = base->arena;
    fixture->engine.registry = &NO_BACKENDS;
    fixture->engine.host = base->host;
    assert_ok(base, config_load(base->arena, &base->host, &fixture->engine.config, &base->error));
    fixture->engine.store = store_open(base->arena, &base->host, &base->error);
    assert_ok(base, fixture->engine.store != NULL);
    fixture->console = console_open(base->arena, &fixture->engine, NULL, NULL);
    *state = fixture;
    return 0;
}

int console_fixture_teardown(void **state)
{
    ConsoleFixture *fixture = *state;
    for (size_t i = 0; i < fixture->claims.count; i++) {
        claim_close(fixture->claims.items[i]);
    }
    store_close(fixture->engine.store);
    *state = fixture->base;
    return fixture_teardown(state);
}

const char *look(ConsoleFixture *fixture)
{
    AUTO_ARENA Arena *scratch = arena_child(fixture->arena);
    const Pen pen = {scratch, false, fixture->base->home, clock_wall_ms()};
    console_load(fixture->console);
    const Frame frame = console_draw(fixture->console, &pen, fixture->width, fixture->height);
    fixture->sleep_ms = console_sleep_ms(fixture->console, &frame);
    Text screen = text_new(fixture->arena);
    for (int i = 0; i < fixture->width * fixture->height; i++) {
        if (frame.canvas.cells[i].width > 0) {
            utf8_add(&screen, frame.canvas.cells[i].character);
        }
        text_add(&screen, (i + 1) % fixture->width ? "" : "\n");
    }
    return text_string(&screen);
}

void read_screen(ConsoleFixture *fixture)
{
    look(fixture);
    fixture->console->steady_ms += ARMING_MS;
}

void send_keys(ConsoleFixture *fixture, const char *keys, KeyOrigin origin)
{
    for (; *keys; keys++) {
        console_press(fixture->console, (KeyPress){(uint32_t)*keys, origin});
    }
}

void type(ConsoleFixture *fixture, const char *keys)
{
    send_keys(fixture, keys, ORIGIN_TYPED);
}
