/* One signed request to S3, and the XML that it answers. */
#pragma once

#include "base/json.h"
#include "storage/remote/call.h"
#include "storage/remote/driver.h"

typedef struct {
    const char *method;
    const char *key;   /* in the place's bucket */
    const char *query; /* escaped, in the order of its names, each with an = ; may be NULL */
    const char *range; /* a whole header; may be NULL */
    Bytes body;
    GByteArray *answer;
    bool may_be_missing; /* so 404 is no error, unless the bucket is what is missing */
} S3Request;

/* After it succeeds, the call has the exchange. */
bool s3_call(Call *call, const Place *place, S3Request request, GError **error);

/*
 * The root's content. An element with others in it is an object, which has an array for each of
 * their names; any other is a string. NULL, with an error, if it is not such XML.
 */
json_t *s3_parse(const GByteArray *answer, GError **error);

/* The text of the first element of that name, or NULL. */
const char *s3_text(const json_t *element, const char *name);
