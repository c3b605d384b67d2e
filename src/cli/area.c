#include "cli/area.h"

#include "cli/input.h"

bool area_is_type(svk_text key, svk_value_kind kind) {
    return kind == SVK_VALUE_TEXT && svk_text_is(key, AREA_TYPE_KEY);
}

bool area_is_content(svk_text key, svk_value_kind kind) {
    return (kind == SVK_VALUE_OBJECT && svk_text_is(key, AREA_JSON_KEY)) ||
           (kind == SVK_VALUE_TEXT && svk_text_is(key, AREA_BINARY_KEY));
}

svk_value *area_content(const svk_value *object) {
    for (size_t i = 0; object->count == 2 && i < 2; i++) {
        if (area_is_content(svk_key_at(object, i), svk_member_at(object, i)->kind) &&
            area_is_type(svk_key_at(object, 1 - i), svk_member_at(object, 1 - i)->kind)) {
            return svk_member_at(object, i);
        }
    }
    return NULL;
}

static bool decode_base64(const svk_env *env, svk_text base64, svk_buffer *bytes, svk_source *save,
                          savekit_result *result) {
    size_t size = svk_base64_size(base64);
    if (size != SVK_NONE && !svk_buffer_reserve(env, bytes, size)) {
        return svk_no_memory(result);
    }
    if (size == SVK_NONE || !size || !svk_base64_decode(bytes->data, base64)) {
        return svk_fail(result, SAVEKIT_DAMAGED, "the area is not base64");
    }
    *save = svk_memory_source(bytes->data, size);
    return true;
}

bool area_verify(const svk_env *env, svk_text base64, savekit_result *result) {
    svk_buffer bytes = {0};
    svk_source save;
    svk_header header;
    bool sound = decode_base64(env, base64, &bytes, &save, result) &&
                 svk_document_verify(env, NULL, &save, &header, result);
    svk_buffer_free(env, &bytes);
    return sound;
}

bool area_decode(decoded_area *area, const svk_env *env, svk_text base64, savekit_result *result) {
    *area = (decoded_area){.json = svk_memory_sink_make(env)};
    savekit_result fault = {0};
    svk_buffer bytes = {0};
    svk_source save;
    area->damaged = !decode_base64(env, base64, &bytes, &save, &fault) ||
                    !svk_convert_to_json(env, &save, &area->json.sink, &fault);
    svk_buffer_free(env, &bytes);
    if (fault.status == SAVEKIT_NO_MEMORY || fault.status == SAVEKIT_TOO_BIG) {
        return svk_fail(result, fault.status, "%s", fault.message);
    }
    area->source = svk_memory_source(area->json.buffer.data, area->json.buffer.size);
    return area->damaged || open_scanner(&area->scanner, env, &area->source, result);
}

void area_close(decoded_area *area) {
    svk_buffer_free(area->json.env, &area->json.buffer);
    svk_scanner_close(&area->scanner);
}
