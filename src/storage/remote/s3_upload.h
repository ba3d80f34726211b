/* Puts an object into S3, in parts if it is large. */
#pragma once

#include "storage/remote/driver.h"

/*
 * As a driver's `put`. S3 keeps, and bills, the parts of an upload that is neither finished nor
 * abandoned. So the note names it for as long as that may be so.
 */
bool s3_upload(const Place *place, Bytes contents, const char *note, GError **error);

/* Abandons the upload of a note that was left, and removes that. */
bool s3_abandon(const Stores *stores, const char *note, GError **error);
