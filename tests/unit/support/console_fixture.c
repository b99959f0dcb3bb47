#include "tests/unit/support/console_fixture.h"

#include "engine/base/clock.h"
#include "engine/base/utf8.h"

static const Registry NO_BACKENDS = {0};

int desk_setup(void **state)
{
    assert_int_equal(fixture_setup(state), 0);
    Fixture *fixture = *state;
    Desk *desk = ARENA_NEW(fixture->arena, Desk);
    *desk = (Desk){.fixture = fixture, .arena = fixture->arena, .width = 80, .height = 24};
    desk->engine.arena = fixture->arena;
    desk->engine.registry = &NO_BACKENDS;
    desk->engine.host = fixture->host;
    assert_ok(fixture,
              config_load(fixture->arena, &fixture->host, &desk->engine.config, &fixture->error));
    desk->engine.store = store_open(fixture->arena, &fixture->host, &fixture->error);
    assert_ok(fixture, desk->engine.store != NULL);
    desk->console = console_open(fixture->arena, &desk->engine, NULL, NULL);
    *state = desk;
    return 0;
}

int desk_teardown(void **state)
{
    Desk *desk = *state;
    for (size_t i = 0; i < desk->claims.count; i++) {
        claim_close(desk->claims.items[i]);
    }
    store_close(desk->engine.store);
    *state = desk->fixture;
    return fixture_teardown(state);
}

const char *look(Desk *desk)
{
    AUTO_ARENA Arena *scratch = arena_child(desk->arena);
    const Pen pen = {scratch, false, desk->fixture->home, clock_wall_ms()};
    console_load(desk->console);
    const Frame frame = console_draw(desk->console, &pen, desk->width, desk->height);
    desk->sleep_ms = console_sleep_ms(desk->console, &frame);
    Text screen = text_new(desk->arena);
    for (int i = 0; i < desk->width * desk->height; i++) {
        if (frame.canvas.cells[i].width > 0) {
            utf8_add(&screen, frame.canvas.cells[i].character);
        }
        text_add(&screen, (i + 1) % desk->width ? "" : "\n");
    }
    return text_string(&screen);
}

void read_screen(Desk *desk)
{
    look(desk);
    desk->console->steady_ms += ARMING_MS;
}

void send_keys(Desk *desk, const char *keys, KeyOrigin origin)
{
    for (; *keys; keys++) {
        console_press(desk->console, (Key){(uint32_t)*keys, origin});
    }
}

void type(Desk *desk, const char *keys)
{
    send_keys(desk, keys, ORIGIN_TYPED);
}
