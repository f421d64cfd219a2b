//! The private folder of attached images, which cleans itself.

use std::{
    cmp::Reverse,
    fs::{self, File},
    io::{self, Write},
    os::unix::fs::OpenOptionsExt,
    path::{Path, PathBuf},
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use imagesize::ImageType;
use model::{Code, Image, Refusal, limits};

const FOLDER: &str = "images";

/// Long enough for an agent that opens the file only when the reply is sent.
const LIFE: Duration = Duration::from_secs(24 * 60 * 60);

/// Past this, the oldest go early.
const FOLDER_BYTES: u64 = 10 * limits::IMAGE_BYTES as u64;

/// The extension for `image`, if it is whole and of a kind that the models take.
pub fn check(Image(bytes): &Image) -> Result<&'static str, Refusal> {
    if bytes.len() > limits::IMAGE_BYTES {
        let limit = limits::IMAGE_BYTES >> 20;
        return Err(Code::TooLarge.because(format!("the image is over {limit} MiB")));
    }
    // Cameras put more after an image's end, so the mark need not be last.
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

/// Writes it under the state folder, with a name of our own.
pub fn keep(state: &Path, image: &Image) -> Result<PathBuf, Refusal> {
    let (folder, extension) = (state.join(FOLDER), check(image)?);
    let name = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
    let path = folder.join(format!("{name:x}.{extension}"));
    let write = || -> io::Result<()> {
        store::create_private_folder(&folder)?;
        File::options().write(true).create_new(true).mode(0o600).open(&path)?.write_all(&image.0)
    };
    write().map_err(|error| {
        Code::Storage.because(format!("can't keep the image in {}: {error}", folder.display()))
    })?;
    sweep(state);
    Ok(path)
}

/// Removes what is too old or too much. Says whether anything is left.
pub fn sweep(state: &Path) -> bool {
    let entries = fs::read_dir(state.join(FOLDER)).into_iter().flatten().flatten();
    let mut files: Vec<_> =
        entries.filter_map(|it| Some((it.path(), it.metadata().ok()?))).collect();
    files.sort_by_key(|(_, file)| Reverse(file.modified().ok()));
    let mut bytes = 0;
    files.retain(|(path, file)| {
        bytes += file.len();
        let age = file.modified().ok().and_then(|time| time.elapsed().ok()).unwrap_or_default();
        (age < LIFE && bytes <= FOLDER_BYTES) || fs::remove_file(path).is_err()
    });
    !files.is_empty()
}

/// Sweeps once more, when all that is there now has had its time.
pub fn sweep_later(state: &Path) {
    let state = state.to_owned();
    tokio::spawn(async move {
        tokio::time::sleep(LIFE).await;
        sweep(&state);
    });
}
