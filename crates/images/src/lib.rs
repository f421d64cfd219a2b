//! Stores attached images in a private folder, and deletes old ones.

use std::{
    cmp::Reverse,
    fs,
    path::{Path, PathBuf},
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use imagesize::ImageType;
use model::{Code, Image, Refusal, limits};

const FOLDER: &str = "images";

/// How long an image is kept. An agent may open the file only when the reply is sent.
const MAX_AGE: Duration = Duration::from_secs(24 * 60 * 60);

/// When the folder holds more than this, the oldest images are deleted early.
const FOLDER_BYTES: u64 = 10 * limits::IMAGE_BYTES as u64;

/// Checks that `image` is complete and in a format that the models accept. Returns its extension.
pub fn check(Image(bytes): &Image) -> Result<&'static str, Refusal> {
    if bytes.len() > limits::IMAGE_BYTES {
        let limit = limits::IMAGE_BYTES >> 20;
        return Err(Code::TooLarge.because(format!("the image is over {limit} MiB")));
    }
    // Cameras append data after an image's end marker, so the marker need not come last.
    let has = |mark: &[u8]| bytes.windows(mark.len()).rev().any(|window| window == mark);
    let (extension, ends) = match imagesize::image_type(bytes) {
        Ok(ImageType::Png) => ("png", has(b"IEND")),
        Ok(ImageType::Jpeg) => ("jpg", has(b"\xff\xd9")),
        Ok(ImageType::Gif) => ("gif", has(b"\0;")),
        Ok(ImageType::Webp) => {
            let length = bytes[4..].first_chunk().map(|length| u32::from_le_bytes(*length));
            ("webp", length.is_some_and(|length| length as usize + 8 <= bytes.len()))
        }
        _ => return Err(Code::BadRequest.because("that is not a PNG, JPEG, GIF or WebP image")),
    };
    match imagesize::blob_size(bytes) {
        Ok(size) if ends && size.width > 0 && size.height > 0 => Ok(extension),
        _ => Err(Code::BadRequest.because("the image is damaged or cut short")),
    }
}

/// Saves the image in the state folder under a generated name, and returns its path.
pub fn keep(state: &Path, image: &Image) -> Result<PathBuf, Refusal> {
    let (folder, extension) = (state.join(FOLDER), check(image)?);
    let name = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
    let path = folder.join(format!("{name:x}.{extension}"));
    let written =
        store::create_private_folder(&folder).and_then(|()| store::replace(&path, &image.0));
    written.map_err(|error| {
        Code::Storage.because(format!("can't keep the image in {}: {error}", folder.display()))
    })?;
    sweep(state);
    Ok(path)
}

/// Deletes images that are too old or over the size limit. Returns whether any are left.
pub fn sweep(state: &Path) -> bool {
    let entries = fs::read_dir(state.join(FOLDER)).into_iter().flatten().flatten();
    let mut files: Vec<_> =
        entries.filter_map(|entry| Some((entry.path(), entry.metadata().ok()?))).collect();
    files.sort_by_key(|(_, file)| Reverse(file.modified().ok()));
    let mut bytes = 0;
    files.retain(|(path, file)| {
        bytes += file.len();
        let age = file.modified().ok().and_then(|time| time.elapsed().ok()).unwrap_or_default();
        (age < MAX_AGE && bytes <= FOLDER_BYTES) || fs::remove_file(path).is_err()
    });
    !files.is_empty()
}

/// Schedules a [`sweep`] for when all the current images have expired.
pub fn sweep_later(state: &Path) {
    let state = state.to_owned();
    tokio::spawn(async move {
        tokio::time::sleep(MAX_AGE).await;
        sweep(&state);
    });
}
