#include "backends/e2b/helper/service.h"

#include "backends/e2b/job.h"
#include "engine/formats/json.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    HTTP_OK = 200,
    HTTP_REDIRECT = 300,
    HTTP_BAD_REQUEST = 400,
    HTTP_UNAUTHORIZED = 401,
    HTTP_TOO_MANY = 429,
    LARGEST_ANSWER = 64 * 1024,
    LONGEST_WORD = 4096,
    MOST_ATTEMPTS = 5,
    MOST_WAITING_S = 60,
    CONNECT_PATIENCE_S = 20,
    SILENCE_PATIENCE_S = 60,
    LOOPBACK_NETWORK = 127,
};

typedef struct {
    CURL *curl;
    Exchange *exchange;
    Error *error;
    bool refused; /* `error` says why */
} Reception;

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

bool service_word_is_plain(const char *word, bool in_url)
{
    if (!word || !isgraph((unsigned char)*word) || strlen(word) > LONGEST_WORD) {
        return false;
    }
    for (const char *at = word; *at; at++) {
        const unsigned char byte = (unsigned char)*at;
        if (in_url ? !isalnum(byte) && (at == word || !strchr("._-", byte)) : !isgraph(byte)) {
            return false;
        }
    }
    return true;
}

static bool is_loopback(const char *host)
{
    unsigned char address[sizeof(struct in_addr)];
    return str_equal(host, "localhost") || str_equal(host, "[::1]") ||
           (inet_pton(AF_INET, host, address) == 1 && address[0] == LOOPBACK_NETWORK);
}

/* Leaves `url` alone when the variable is not set. */
static bool read_url(Arena *arena, const char *name, const char **url, bool *loopback, Error *error)
{
    const char *value = variable(name);
    if (!value) {
        return true;
    }
    CURLU *parts = curl_url();
    char *host = NULL;
    const bool parsed = parts && curl_url_set(parts, CURLUPART_URL, value, 0) == CURLUE_OK &&
                        curl_url_get(parts, CURLUPART_HOST, &host, 0) == CURLUE_OK;
    *loopback = parsed && is_loopback(host);
    curl_free(host);
    curl_url_cleanup(parts);
    if (!parsed || strpbrk(value, "@?#") ||
        !(str_starts_with(value, "https://") || (*loopback && str_starts_with(value, "http://")))) {
        return error_set(error, "%s must be a plain https:// address, or http:// on loopback",
                         name);
    }
    *url = str_copy_n(arena, value, strlen(value) - (str_ends_with(value, "/") ? 1 : 0));
    return true;
}

bool service_open(Arena *arena, Service *service, Error *error)
{
    const char *domain = variable("E2B_DOMAIN");
    *service = (Service){
        .arena = arena, .key = variable(E2B_KEY_VARIABLE), .domain = domain ? domain : "e2b.app"};
    if (!service_word_is_plain(service->key, false)) {
        return error_set(error, E2B_KEY_VARIABLE " must be set, and hold no space or control code");
    }
    if (!service_word_is_plain(service->domain, true)) {
        return error_set(error, "E2B_DOMAIN is not a domain name");
    }
    service->api_url = str_format(arena, "https://api.%s", service->domain);
    bool sandbox_loopback = false;
    if (!read_url(arena, "E2B_API_URL", &service->api_url, &service->loopback, error) ||
        !read_url(arena, "E2B_SANDBOX_URL", &service->sandbox_url, &sandbox_loopback, error)) {
        return false;
    }
    if (service->loopback != sandbox_loopback) {
        return error_set(error, "only one of E2B_API_URL and E2B_SANDBOX_URL is on loopback, so "
                                "the other's traffic would leave this machine; set both");
    }
    service->curl = curl_easy_init();
    return service->curl || error_set(error, "cannot start libcurl");
}

void service_close(Service *service)
{
    curl_easy_cleanup(service->curl);
    service->curl = NULL;
}

static bool is_success(long status)
{
    return status >= HTTP_OK && status < HTTP_REDIRECT;
}

static size_t on_bytes(char *bytes, size_t size, size_t count, void *context)
{
    Reception *reception = context;
    Exchange *exchange = reception->exchange;
    const size_t length = size * count;
    if (curl_easy_getinfo(reception->curl, CURLINFO_RESPONSE_CODE, &exchange->status) != CURLE_OK) {
        return 0;
    }
    if (exchange->receive && is_success(exchange->status)) {
        reception->refused = !exchange->receive(exchange->context, bytes, length, reception->error);
    } else if (exchange->answer.length + length > LARGEST_ANSWER) {
        error_set(reception->error, "E2B's answer (%ld) is too long", exchange->status);
        reception->refused = true;
    } else {
        text_add_bytes(&exchange->answer, bytes, length);
    }
    return reception->refused ? 0 : length;
}

#define SET(option, value) (curl_easy_setopt(curl, (option), (value)) == CURLE_OK)

static bool set_connection_options(const Service *service, const Exchange *exchange)
{
    CURL *curl = service->curl;
    /* A proxy would see plain HTTP whole, and has a loopback of its own. */
    return SET(CURLOPT_NOSIGNAL, 1L) && SET(CURLOPT_FOLLOWLOCATION, 0L) &&
           (!service->loopback || SET(CURLOPT_PROXY, "")) &&
           SET(CURLOPT_USERAGENT, "bailiff/" BAILIFF_VERSION) && SET(CURLOPT_TCP_KEEPALIVE, 1L) &&
           SET(CURLOPT_CONNECTTIMEOUT, (long)CONNECT_PATIENCE_S) &&
           (exchange->unhurried || (SET(CURLOPT_LOW_SPEED_LIMIT, 1L) &&
                                    SET(CURLOPT_LOW_SPEED_TIME, (long)SILENCE_PATIENCE_S)));
}

static bool set_body(CURL *curl, const Exchange *exchange, curl_mime **form)
{
    if (exchange->upload) {
        *form = curl_mime_init(curl);
        curl_mimepart *part = curl_mime_addpart(*form);
        return part && curl_mime_name(part, "file") == CURLE_OK &&
               curl_mime_filedata(part, exchange->upload) == CURLE_OK &&
               SET(CURLOPT_MIMEPOST, *form);
    }
    return !exchange->body ||
           (SET(CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)exchange->body->length) &&
            SET(CURLOPT_POSTFIELDS, text_string(exchange->body)));
}

static bool list_headers(const Strings *headers, struct curl_slist **list)
{
    *list = curl_slist_append(NULL, "Expect:"); /* or a large body waits a second for leave */
    for (size_t i = 0; *list && i < headers->count; i++) {
        if (!curl_slist_append(*list, headers->items[i])) {
            return false;
        }
    }
    return *list != NULL;
}

static bool attempt(Service *service, Exchange *exchange, Error *error)
{
    CURL *curl = service->curl;
    Reception reception = {.curl = curl, .exchange = exchange, .error = error};
    struct curl_slist *headers = NULL;
    curl_mime *form = NULL;
    curl_easy_reset(curl);
    const bool ready =
        set_connection_options(service, exchange) && set_body(curl, exchange, &form) &&
        list_headers(&exchange->headers, &headers) && SET(CURLOPT_HTTPHEADER, headers) &&
        SET(CURLOPT_URL, exchange->url) && SET(CURLOPT_CUSTOMREQUEST, exchange->method) &&
        SET(CURLOPT_WRITEFUNCTION, on_bytes) && SET(CURLOPT_WRITEDATA, &reception);
    CURLcode code = ready ? curl_easy_perform(curl) : CURLE_FAILED_INIT;
    curl_slist_free_all(headers);
    curl_mime_free(form);
    if (code == CURLE_OK) {
        code = curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &exchange->status);
    }
    if (code != CURLE_OK && !reception.refused) {
        error_set(error, "%s: %s", exchange->url, curl_easy_strerror(code));
    }
    return code == CURLE_OK;
}

static bool fail_with_answer(Arena *arena, const Exchange *exchange, Error *error)
{
    const long status = exchange->status;
    if (status >= HTTP_REDIRECT && status < HTTP_BAD_REQUEST) {
        return error_set(error, "E2B answered %ld, and redirects are not followed", status);
    }
    json_auto_t *answer =
        json_loadb(text_string(&exchange->answer), exchange->answer.length, 0, NULL);
    const char *message = json_get_string(arena, answer, "message");
    return error_set(error, "E2B answered %ld%s%s%s", status,
                     status == HTTP_UNAUTHORIZED ? " (check " E2B_KEY_VARIABLE ")" : "",
                     message ? ": " : "", message ? message : "");
}

static curl_off_t seconds_to_wait(CURL *curl, int attempts)
{
    curl_off_t asked = 0;
    return curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &asked) == CURLE_OK && asked > 0
               ? asked
               : (curl_off_t)1 << (attempts - 1);
}

bool service_exchange(Service *service, Arena *arena, Exchange *exchange, Error *error)
{
    curl_off_t waited = 0;
    for (int attempts = 1;; attempts++) {
        exchange->status = 0;
        exchange->answer = text_new(arena);
        if (!attempt(service, exchange, error)) {
            return false;
        }
        if (exchange->status != HTTP_TOO_MANY) {
            return is_success(exchange->status) || fail_with_answer(arena, exchange, error);
        }
        const curl_off_t wait = seconds_to_wait(service->curl, attempts);
        if (attempts == MOST_ATTEMPTS || wait > MOST_WAITING_S - waited) {
            fail_with_answer(arena, exchange, error);
            return error_prefix(error, "over the account's limit; try again in %lld s",
                                (long long)wait);
        }
        for (unsigned left = (unsigned)wait; left > 0;) {
            left = sleep(left);
        }
        waited += wait;
    }
}
