/* Reading a set of areas. Each area's JSON is kept as it stands, and is not decoded. */
#include "state/shelf.h"
#include "json/reading.h"

/* `token` is the area's opening brace. */
static bool capture_area(svk_pass *pass, svk_scanner *s, const svk_token *token, svk_area *area) {
    uint64_t earlier = s->hold;
    size_t limit = s->depth_limit;
    s->hold = token->offset < earlier ? token->offset : earlier;
    s->depth_limit += s->depth - 1;
    s->lenient = false;
    bool whole = s->may_skim ? svk_scan_skim_rest(s, token) : svk_scan_skip_rest(s, token);
    s->hold = earlier;
    s->depth_limit = limit;
    if (!whole) {
        return false;
    }
    svk_text text = {svk_scan_held(s, token->offset), (size_t)(svk_scan_offset(s) - token->offset)};
    return svk_put_area_json(pass, area, text) &&
           (!s->lenient || svk_check_area_json(pass, area, true));
}

bool svk_json_shelve_area(svk_pass *pass, svk_scanner *s, svk_value *ticket) {
    svk_area area = {0};
    svk_token token;
    uint64_t memory = pass->memory;
    bool shelved = svk_scan_token(s, &token) && capture_area(pass, s, &token, &area) &&
                   svk_shelve(pass, (svk_text){area.bytes, area.size}, ticket);
    svk_free(svk_env_for_areas(pass), area.bytes);
    pass->memory = memory; /* It counts once it is loaded. */
    return shelved;
}

static bool read_area_member(svk_pass *pass, svk_scanner *s, svk_area *area) {
    svk_token token;
    if (!svk_scan_key(s, &token)) {
        return false;
    }
    svk_area_part part = svk_take_area_key(pass, area, token.text);
    if (part == SVK_AREA_REFUSED) {
        return svk_scan_at(s, token.offset);
    }
    if (!svk_scan_token(s, &token)) {
        return false;
    }
    if (part == SVK_AREA_JSON && token.kind == SVK_TOKEN_OBJECT) {
        return capture_area(pass, s, &token, area);
    }
    svk_value value;
    svk_token_value(&token, &value);
    if (!svk_put_area_part(pass, area, part, &value)) {
        return svk_scan_at(s, token.offset);
    }
    return true;
}

static bool read_area(svk_pass *pass, svk_scanner *s, svk_area *area) {
    uint64_t offset = 0;
    if (!svk_json_open_as(pass, s, SVK_TOKEN_OBJECT, "an area", &offset)) {
        return false;
    }
    int more = svk_scan_next(s, '}', true);
    while (more > 0) {
        more = read_area_member(pass, s, area) ? svk_scan_next(s, '}', false) : -1;
    }
    if (more < 0 || !svk_finish_area(pass, area)) {
        return svk_scan_at(s, offset);
    }
    return true;
}

bool svk_json_read_areas(svk_pass *pass, svk_scanner *s, char *at) {
    uint64_t offset = 0;
    if (!svk_json_open_as(pass, s, SVK_TOKEN_OBJECT, "an object of areas", &offset)) {
        return false;
    }
    int more = svk_scan_next(s, '}', true);
    for (; more > 0; more = svk_scan_next(s, '}', false)) {
        svk_token key;
        if (!svk_scan_key(s, &key)) {
            return false;
        }
        svk_area *area = svk_put_area(pass, at, key.text);
        if (!area) {
            return svk_scan_at(s, key.offset);
        }
        if (!read_area(pass, s, area)) {
            return svk_in_key(pass->result, area->name, strlen(area->name));
        }
    }
    return more == 0;
}
